from django.db import models

from foveal.datasets.models import Dataset, Image
from foveal.platform.models import ProjectOwned


class ClickSource(ProjectOwned):
    """Where clicks came from, a study or a file, and the rules that clean them."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="click_sources")
    name = models.TextField()
    file_hash = models.CharField(max_length=64, blank=True)
    simulated = models.BooleanField(default=False)
    imported = models.BigIntegerField(db_default=0, help_text="How many clicks its file gave.")
    fastest_ms = models.PositiveIntegerField("fastest valid answer (ms)", default=100)
    slowest_ms = models.PositiveIntegerField("slowest valid answer (ms)", default=50_000)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Click(models.Model):
    class Flag(models.TextChoices):
        """Why a click is left out of analyses. Cleaning never deletes."""

        TOO_FAST = "too fast"
        TOO_SLOW = "too slow"
        EXCLUDED = "participant excluded"

    source = models.ForeignKey(ClickSource, models.CASCADE, related_name="clicks")
    image = models.ForeignKey(Image, models.CASCADE, related_name="clicks", db_index=False)
    participation = models.ForeignKey("Participation", models.CASCADE, null=True, related_name="clicks")
    x = models.FloatField()
    y = models.FloatField()
    flag = models.CharField(max_length=20, choices=Flag, blank=True, db_default="")
    participant = models.TextField(blank=True, db_default="")
    order = models.IntegerField(null=True, help_text="The position in the batch or scan path, from 1.")
    time_ms = models.FloatField(null=True, help_text="From the image's onset.")
    duration_ms = models.FloatField(null=True, help_text="Of a fixation.")
    device = models.CharField(max_length=10, blank=True, db_default="")
    system = models.CharField(max_length=50, blank=True, db_default="")
    browser = models.CharField(max_length=50, blank=True, db_default="")
    pointer = models.CharField(max_length=10, blank=True, db_default="")
    displayed_width = models.FloatField(null=True)
    displayed_height = models.FloatField(null=True)
    pixel_ratio = models.FloatField(null=True)
    was_hidden = models.BooleanField(null=True)
    was_resized = models.BooleanField(null=True)
    cursor_path = models.BinaryField(null=True, help_text="See cursor.py.")

    class Meta:
        indexes = [
            models.Index(fields=["image", "flag", "source"]),
            models.Index(fields=["source", "flag"], condition=models.Q(flag__gt=""), name="clicks_left_out"),
        ]

    @classmethod
    def time_flag(cls, time_ms: float, fastest_ms: float, slowest_ms: float) -> str:
        return cls.Flag.TOO_FAST if time_ms < fastest_ms else cls.Flag.TOO_SLOW if time_ms > slowest_ms else ""
