from django.db import models
from django.urls import reverse

from foveal.datasets.models import Dataset, Image, ObjectSet
from foveal.platform.models import ProjectOwned


class RankKind(models.TextChoices):
    CATEGORIES = "categories", "Category importance"
    ORDER = "order", "Object order"


class GroundTruth(ProjectOwned):
    """A named version of agreed or imported ranks. It never changes."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="ground_truths")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=RankKind)
    object_set = models.ForeignKey(ObjectSet, models.CASCADE, null=True, related_name="+")
    object_version = models.IntegerField(null=True)
    file_hash = models.CharField(max_length=64, blank=True, help_text="Of the file that it was imported from.")
    simulated = models.BooleanField(default=False)
    task = models.ForeignKey("ranks.Task", models.SET_NULL, null=True, related_name="ground_truths")
    provenance = models.JSONField(null=True, help_text="Its task's guideline and agreement when it was frozen.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="ground_truth_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ground-truth", args=[self.pk])


class GroundTruthImage(models.Model):
    truth = models.ForeignKey(GroundTruth, models.CASCADE, related_name="entries", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    answer = models.JSONField(help_text="Ranks from 0 to 4 by label, or object ids with the most salient first.")
    answers = models.JSONField(default=dict, help_text="What each annotator said, by name, in the same form.")
    settled_by = models.CharField(max_length=150, blank=True)
    flags = models.JSONField(null=True, help_text="Why annotators flagged the image, by name.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["truth", "image"], name="one_truth_per_image")]
