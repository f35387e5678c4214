from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from foveal.datasets.models.fields import PathField
from foveal.platform.models import Project, ProjectOwned


class Dataset(ProjectOwned):
    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True, help_text="Where the data comes from, and whom to credit.")
    click_sigma = models.FloatField(
        "click blur",
        default=0.025,
        validators=[MinValueValidator(0.001), MaxValueValidator(0.25)],
        help_text="σ of the Gaussian that turns clicks into a density, as a share of the image's longer side.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="dataset_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])


class Image(ProjectOwned):
    """All coordinates are pixels of the upright image, from its top left."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="images", db_index=False)
    path = PathField(help_text="Where the file was in the dataset, without its extension.")
    extension = models.CharField(max_length=10)
    width = models.IntegerField()
    height = models.IntegerField()
    scene = models.TextField(blank=True, help_text="Frames of one scene differ by an object or two.")
    group = models.TextField(blank=True, help_text="Scenes of one group show the same objects.")
    frame = models.IntegerField(null=True)
    split = models.TextField(blank=True)
    captions = models.JSONField(default=list)
    file_hash = models.CharField(max_length=64)
    pixel_hash = models.CharField(max_length=64)
    depth_hash = models.CharField(max_length=64, blank=True, help_text="An 8-bit map in which near is bright.")
    distance_hash = models.CharField(max_length=64, blank=True, help_text="A 16-bit map of distances; 0 is a hole.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "path"], name="an_image_is_its_path")]
        indexes = [models.Index(fields=["dataset", "scene", "frame"])]

    def __str__(self) -> str:
        return self.path

    def get_absolute_url(self) -> str:
        return reverse("image", args=[self.pk])

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def short_path(self) -> str:
        return "/".join(self.path.split("/")[-2:])

    @property
    def has_depth(self) -> bool:
        return bool(self.depth_hash or self.distance_hash)


class Subset(ProjectOwned):
    """A named selection. Its images are fixed when it is made."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="subsets")
    name = models.CharField(max_length=100)
    rule = models.JSONField(default=dict)
    images = models.ManyToManyField(Image, related_name="subsets")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="subset_names_are_unique")]

    def __str__(self) -> str:
        return self.name
