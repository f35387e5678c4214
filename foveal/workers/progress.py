"""How far a job has come."""

from dataclasses import dataclass

from django.db.models import Max, Q, Sum
from django.utils import timezone

from foveal.workers.models import Chunk, Job, Worker


@dataclass(frozen=True)
class Progress:
    """Of the current stage."""

    done: int
    total: int
    seconds_left: float | None
    unserved_queue: str
    """The queue that the job is waiting on, if no worker serves it."""


def progress_of(job: Job) -> Progress:
    chunks = job.chunks.aggregate(
        total=Sum("size", default=0),
        done=Sum("size", filter=Q(state=Chunk.State.DONE), default=0),
        claimed=Sum("size", filter=Q(state=Chunk.State.CLAIMED, expires_at__gt=timezone.now()), default=0),
        queue=Max("queue"),
    )
    done, total, queue = chunks["done"], chunks["total"], chunks["queue"]
    stalled = queue and not chunks["claimed"] and not Worker.count_serving(queue)
    seconds_left = None
    if done and job.stage_started_at and not stalled:
        seconds_left = (timezone.now() - job.stage_started_at).total_seconds() * (total - done) / done
    return Progress(done, total, seconds_left, queue if stalled else "")
