from django.db import models
from django.db.models import Q

from foveal.datasets.models.images import Dataset, Image
from foveal.platform.models import ProjectOwned


class ObjectSet(ProjectOwned):
    """Objects are never changed in place. Each change makes a new version, so a pinned version stays as it was."""

    project_path = "dataset__project"

    class Origin(models.TextChoices):
        IMPORTED = "imported"
        DRAWN = "drawn"
        DETECTED = "detected"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="object_sets")
    name = models.CharField(max_length=100)
    origin = models.CharField(max_length=10, choices=Origin)
    version = models.IntegerField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="object_set_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def at(self, version: int) -> models.QuerySet["ImageObject"]:
        return self.members.filter(Q(removed_in=None) | Q(removed_in__gt=version), added_in__lte=version).order_by("pk")

    def current(self) -> models.QuerySet["ImageObject"]:
        return self.at(self.version)


class ImageObject(ProjectOwned):
    project_path = "image__dataset__project"

    object_set = models.ForeignKey(ObjectSet, models.CASCADE, related_name="members")
    image = models.ForeignKey(Image, models.CASCADE, related_name="image_objects", db_index=False)
    label = models.CharField(max_length=200)
    mask = models.TextField(help_text="COCO's compressed run lengths, at the image's size.")
    area = models.IntegerField()
    box = models.JSONField(help_text="x, y, width and height.")
    score = models.FloatField(null=True, help_text="A detector's confidence.")
    is_crowd = models.BooleanField(default=False)
    added_in = models.IntegerField()
    removed_in = models.IntegerField(null=True)

    class Meta:
        # Without it, SQLite walks a whole set to find the objects of one image.
        indexes = [models.Index(fields=["image", "object_set"])]
