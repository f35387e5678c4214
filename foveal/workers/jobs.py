"""The life of a job: start, move from stage to stage, end, cancel and retry."""

import logging
from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.utils import timezone

from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.workers.dispatch import dispatch
from foveal.workers.models import Chunk, Job
from foveal.workers.stages import JOB_KINDS, stages_of

logger = logging.getLogger(__name__)


@transaction.atomic
def start_job(*, project: Project, kind: str, title: str, subject_id: int, private_queue: str = "") -> Job:
    job = Job.objects.create(
        project=project, kind=kind, title=title, subject_id=subject_id, private_queue=private_queue
    )
    _log_state(job)
    open_stage(job, 0)
    return job


def lock_job(job_id: int) -> Job | None:
    """Every change to a job or its chunks starts here, so that they happen one at a time."""
    return Job.objects.select_for_update(no_key=True).filter(pk=job_id).first()


def open_stage(job: Job, first: int) -> None:
    """Open the first stage from this one on that has work left, or else finish the job."""
    job.chunks.all().delete()
    for index, stage in list(enumerate(stages_of(job)))[first:]:
        if items := list(stage.items()):
            job.stage, job.stage_title, job.stage_started_at = index, stage.title, None
            job.save()
            job.log.create(text=f"{stage.title}: {len(items):,} to do." if len(items) > 1 else f"{stage.title}.")
            add_chunks(job, items, size=stage.chunk_size, queue=job.private_queue or stage.queue)
            return
    end_job(job, Job.State.DONE)


def add_chunks(job: Job, items: Sequence[int], *, size: int, queue: str) -> None:
    parts = (items[start : start + size] for start in range(0, len(items), size))
    Chunk.objects.bulk_create(Chunk(job=job, items=part, size=len(part), queue=queue) for part in parts)
    dispatch(job)


def end_job(job: Job, state: Job.State, error: str = "") -> None:
    job.state, job.error, job.ended_at = state, error, timezone.now()
    job.save()
    job.chunks.all().delete()
    job.log.create(text=f"{state.label}. {error}".strip())
    _log_state(job)
    transaction.on_commit(partial(JOB_KINDS[job.kind].on_end, job))


def _log_state(job: Job) -> None:
    logger.info("Job", extra={"job": job.pk, "kind": job.kind, "state": job.state})


@transaction.atomic
def cancel_job(job: Job) -> None:
    if (current := lock_job(job.pk)) and current.is_running:
        end_job(current, Job.State.CANCELLED)


def can_retry(job: Job) -> bool:
    unfinished = job.state != Job.State.DONE or job.failures.exists()
    return JOB_KINDS[job.kind].can_retry and not job.is_running and unfinished


@transaction.atomic
def retry_job(job: Job) -> None:
    """Do what failed or was cancelled. Finished items are kept."""
    current = lock_job(job.pk)
    if current is None or not can_retry(current):
        raise FovealError("This job has nothing to retry.")
    current.failures.all().delete()
    current.state, current.error, current.ended_at, current.private_queue = Job.State.RUNNING, "", None, ""
    current.log.create(text="Retrying.")
    open_stage(current, 0)
