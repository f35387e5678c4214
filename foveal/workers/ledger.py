"""The life of a chunk: claimed by one worker, then committed once or given back."""

import logging
from collections.abc import Callable
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from foveal.workers.dispatch import dispatch
from foveal.workers.jobs import add_chunks, end_job, lock_job, open_stage
from foveal.workers.models import Chunk, Failure, Job, lease_end
from foveal.workers.stages import Stage, stages_of

logger = logging.getLogger(__name__)

ATTEMPTS = 3


@transaction.atomic
def claim(chunk_id: int) -> Chunk | None:
    waiting = Chunk.objects.filter(pk=chunk_id, state=Chunk.State.WAITING)
    job_id = waiting.values_list("job", flat=True).first()
    job = lock_job(job_id) if job_id else None
    if not job or not waiting.update(state=Chunk.State.CLAIMED, attempt=F("attempt") + 1, expires_at=lease_end()):
        return None
    if job.stage_started_at is None:
        job.stage_started_at = timezone.now()
        job.save(update_fields=["stage_started_at"])
    return job.chunks.get(pk=chunk_id)


def held(chunk: Chunk) -> QuerySet[Chunk]:
    """The chunk's row for as long as this attempt owns it. A worker that lost its lease matches nothing."""
    return Chunk.objects.filter(pk=chunk.pk, state=Chunk.State.CLAIMED, attempt=chunk.attempt)


def _while_held(chunk: Chunk, change: Callable[[Job], None]) -> None:
    with transaction.atomic():
        job = lock_job(chunk.job_id)
        if job and held(chunk).exists():
            change(job)


def commit(chunk: Chunk, stage: Stage[Any], outputs: dict[int, Any], failures: dict[int, str]) -> None:
    _while_held(chunk, lambda job: _complete(job, chunk, stage, outputs, failures))


def abort(chunk: Chunk, reason: str) -> None:
    _while_held(chunk, lambda job: end_job(job, Job.State.FAILED, reason))


def give_back(chunk: Chunk, reason: str) -> None:
    """Let another attempt have the chunk, or fail its item once the attempts are used up."""

    def change(job: Job) -> None:
        job.log.create(text=f"{job.stage_title}: {reason}")
        logger.warning("A chunk was given back.", extra={"job": job.pk, "chunk": chunk.pk, "attempt": chunk.attempt})
        if chunk.size > 1:
            # Split it, so that an item which kills its process fails alone.
            held(chunk).delete()
            add_chunks(job, chunk.items, size=1, queue=chunk.queue)
        elif chunk.attempt < ATTEMPTS:
            held(chunk).update(state=Chunk.State.WAITING, expires_at=None)
            dispatch(job)
        else:
            _give_up(job, chunk, f"{reason.rstrip('.')}. Tried {ATTEMPTS} times.")

    _while_held(chunk, change)


def _give_up(job: Job, chunk: Chunk, reason: str) -> None:
    try:
        with transaction.atomic():
            _complete(job, chunk, stages_of(job)[job.stage], {}, {chunk.items[0]: reason})
    except OperationalError:
        raise
    except Exception:
        # The fault is in the job and not in one item, so it would come back for ever.
        logger.exception("A job cannot go on.", extra={"job": job.pk})
        end_job(job, Job.State.FAILED, reason)


def _complete(job: Job, chunk: Chunk, stage: Stage[Any], outputs: dict[int, Any], failures: dict[int, str]) -> None:
    if failures and stage.failure_ends_job:
        end_job(job, Job.State.FAILED, next(iter(failures.values())))
        return
    if outputs:
        stage.store(outputs)
    Failure.objects.bulk_create(
        Failure(job=job, subject=stage.describe(item), reason=why) for item, why in failures.items()
    )
    held(chunk).update(state=Chunk.State.DONE)
    if job.chunks.filter(state__in=[Chunk.State.WAITING, Chunk.State.CLAIMED]).exists():
        dispatch(job)
    else:
        open_stage(job, job.stage + 1)
