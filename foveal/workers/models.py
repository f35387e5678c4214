"""The job ledger. The database, not the message queue, is the truth about what has been done."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from foveal.platform.models import Project, ProjectOwned


def lease() -> timedelta:
    return timedelta(seconds=settings.LEASE_SECONDS)


def lease_end() -> datetime:
    return timezone.now() + lease()


class Job(ProjectOwned):
    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=50)
    title = models.CharField(max_length=300)
    subject_id = models.BigIntegerField(help_text="The id of the run, import or other row that the job works on.")
    private_queue = models.CharField(max_length=50, blank=True, help_text="Set where only one process can do the job.")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING, db_index=True)
    error = models.TextField(blank=True)
    stage = models.IntegerField(default=0)
    stage_title = models.CharField(max_length=100, blank=True)
    stage_started_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.state == self.State.RUNNING


class Chunk(models.Model):
    """A few items of the job's current stage."""

    class State(models.TextChoices):
        WAITING = "waiting"
        CLAIMED = "claimed"
        DONE = "done"

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks", db_index=False)
    items = models.JSONField()
    size = models.IntegerField()
    queue = models.CharField(max_length=50)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempt = models.IntegerField(default=0)
    expires_at = models.DateTimeField(null=True, help_text="When a claim lapses, or a message is taken to be lost.")

    class Meta:
        indexes = [models.Index(fields=["job", "state", "expires_at"])]


class Failure(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="failures")
    subject = models.TextField()
    reason = models.TextField()

    class Meta:
        ordering = ["subject"]


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    at = models.DateTimeField(auto_now_add=True)
    text = models.TextField()

    class Meta:
        ordering = ["pk"]


class Worker(models.Model):
    """A process that does chunks. It is alive until `expires_at`, which its heartbeat moves on."""

    name = models.CharField(max_length=300)
    queues = models.JSONField()
    expires_at = models.DateTimeField(default=lease_end)
    device = models.CharField(max_length=50, default="cpu")
    loaded_models = models.JSONField(default=list)
    obstacles = models.JSONField(default=dict, help_text="By role and model, why it cannot be loaded; empty if it can.")

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(expires_at__gt=timezone.now()).order_by("pk")

    @classmethod
    def serving(cls, queue: str) -> list["Worker"]:
        return [worker for worker in cls.alive() if queue in worker.queues]

    @classmethod
    def count_serving(cls, queue: str) -> int:
        return sum(queue in queues for queues in cls.alive().values_list("queues", flat=True))


class Errand(models.Model):
    """A call that a page is waiting for. The row lasts until the page has its answer."""

    function = models.CharField(max_length=200)
    arguments = models.JSONField()
    answer = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
