from django.db import models
from django.db.models import Q

from foveal.annotations.clicks.models.studies import Device, Study
from foveal.datasets.models import Image
from foveal.platform.models import ProjectOwned


class Stimulus(models.Model):
    """An image in a study, with running counts, so that choosing a batch costs the same at any size."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="stimuli", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    valid = models.IntegerField(db_default=0)
    taken = models.IntegerField(db_default=0, help_text="Valid clicks, plus places that participants hold.")
    lot = models.IntegerField(help_text="A random number that breaks ties, drawn again whenever `taken` changes.")
    settled = models.BooleanField(db_default=False)
    votes = models.JSONField(null=True, help_text="Valid clicks per object or cell, when stopping early.")

    class Meta:
        indexes = [models.Index(fields=["study", "settled", "taken", "lot"])]
        constraints = [models.UniqueConstraint(fields=["study", "image"], name="an_image_is_in_a_study_once")]


class Participation(ProjectOwned):
    """One person's batch. No address, and nothing else that identifies them but their recruiter's id."""

    project_path = "study__dataset__project"

    class Exclusion(models.TextChoices):
        BY_RESEARCHER = "by a researcher"
        FAILED_CHECK = "failed an attention check"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participations")
    token = models.CharField(max_length=32, unique=True, help_text="Reaches this batch's images, and answers them.")
    browser_key = models.CharField(max_length=64, help_text="Chosen by the browser that joined; only it can withdraw.")
    person = models.CharField(max_length=250, help_text="The recruiter's id, or else the browser's key.")
    label = models.CharField(
        max_length=12, help_text="The pseudonym on the person's clicks, and their completion code."
    )
    recruitment = models.JSONField(default=dict, help_text="The recruiter's link parameters.")
    device = models.CharField(max_length=10, choices=Device)
    system = models.CharField(max_length=50)
    browser = models.CharField(max_length=50)
    trials = models.JSONField()
    separators = models.JSONField(default=list, help_text="File hashes, where the study has its own.")
    answered = models.JSONField(default=list, help_text="Positions in `trials`.")
    holds_places = models.BooleanField(default=True)
    exclusion = models.CharField(max_length=30, choices=Exclusion, blank=True)
    joined_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    longest_pause = models.FloatField(default=0, help_text="Between two answers, in seconds.")
    finished = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["study", "person"]),
            models.Index(fields=["study", "finished", "exclusion", "device"]),
            models.Index(fields=["study", "seen_at"], condition=Q(holds_places=True), name="holders_by_silence"),
            models.Index(fields=["study", "joined_at"], condition=Q(finished=True), name="finishers_by_arrival"),
        ]

    @property
    def status(self) -> str:
        return f"excluded: {self.exclusion}" if self.exclusion else "finished" if self.finished else "unfinished"
