from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from foveal.annotations.ranks.models.ground_truth import RankKind
from foveal.datasets.models import Dataset, Image, ImageObject, ObjectSet
from foveal.platform.models import ProjectOwned, User


class Task(ProjectOwned):
    """Images that annotators rank, with one pinned version of their objects."""

    project_path = "dataset__project"

    class OutlineRule(models.TextChoices):
        ALL = "all", "All of them marked it"
        MAJORITY = "majority", "More than half marked it"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tasks")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=RankKind, default=RankKind.CATEGORIES)
    guideline = models.TextField()
    rank_descriptions = models.JSONField(default=list, help_text="Of ranks 0 to 4; empty for an order of objects.")
    object_set = models.ForeignKey(ObjectSet, models.RESTRICT, null=True, related_name="+")
    object_version = models.IntegerField(null=True)
    annotators = models.ManyToManyField(User, related_name="tasks")
    per_image = models.IntegerField(default=2, validators=[MinValueValidator(1), MaxValueValidator(100)])
    can_edit_objects = models.BooleanField(default=True)
    outline_rule = models.CharField(max_length=10, choices=OutlineRule, default=OutlineRule.ALL)
    is_open = models.BooleanField(default=True)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="task_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.pk])

    @property
    def asks_for_order(self) -> bool:
        return self.kind == RankKind.ORDER

    def pinned_objects(self) -> models.QuerySet[ImageObject]:
        return self.object_set.at(self.object_version or 0) if self.object_set else ImageObject.objects.none()


class SheetFields(models.Model):
    """What one person says about one image. See `sheets.Sheet`."""

    answer = models.JSONField(null=True)
    edits = models.JSONField(null=True, help_text="The person's own objects, or null if they changed none.")
    revision = models.IntegerField(db_default=0)
    window = models.CharField(max_length=40, db_default="", help_text="The browser tab that saved last.")
    sequence = models.IntegerField(db_default=0, help_text="That tab's count of its saves.")

    class Meta:
        abstract = True


class TaskImage(SheetFields, ProjectOwned):
    """An image in a task. Its own answer is a researcher's settlement; the counts follow from its assignments."""

    project_path = "task__dataset__project"

    task = models.ForeignKey(Task, models.CASCADE, related_name="entries", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    holders = models.IntegerField(db_default=0, help_text="Annotators who have finished it or are at it.")
    answered = models.IntegerField(db_default=0)
    ratings = models.JSONField(null=True, help_text="Ranks by annotator, for each thing that several rated.")
    outlined = models.IntegerField(db_default=0, help_text="Objects that several annotators outlined.")
    iou_sum = models.FloatField(db_default=0, help_text="Of those objects' mean IoUs.")
    disagreement = models.IntegerField(db_default=0, help_text="The widest gap between two ranks of one thing.")
    objects_differ = models.BooleanField(db_default=False)
    flagged = models.BooleanField(db_default=False)
    needs_review = models.BooleanField(db_default=False)
    left_out = models.BooleanField(db_default=False)
    settled_by = models.CharField(max_length=150, db_default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "image"], name="an_image_is_in_a_task_once")]

    def get_absolute_url(self) -> str:
        return reverse("task-review", args=[self.pk])


class Assignment(SheetFields, ProjectOwned):
    project_path = "entry__task__dataset__project"

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        SKIPPED = "skipped"
        LAPSED = "lapsed"  # Its place went to someone else. What it says is kept, and not counted.

    HOLDING = (State.OPEN, State.DONE)

    entry = models.ForeignKey(TaskImage, models.CASCADE, related_name="assignments", db_index=False)
    annotator = models.ForeignKey(User, models.PROTECT, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    flag = models.CharField(max_length=500, blank=True)
    seconds = models.FloatField(default=0)
    touched_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "annotator"], name="one_answer_per_annotator")]
        indexes = [models.Index(fields=["annotator", "state"])]
