"""Recovering from dead workers and lost messages. Every worker sweeps, so no scheduler is needed."""

from django.db import transaction
from django.utils import timezone

from foveal.workers.dispatch import dispatch
from foveal.workers.jobs import end_job, lock_job
from foveal.workers.ledger import give_back
from foveal.workers.models import Chunk, Job, Worker, lease


def sweep() -> None:
    for job_id in Job.objects.filter(state=Job.State.RUNNING).values_list("pk", flat=True):
        with transaction.atomic():
            if (job := lock_job(job_id)) and job.is_running:
                _sweep_job(job)


def _sweep_job(job: Job) -> None:
    now = timezone.now()
    if job.private_queue and not _has_worker(job.private_queue):
        end_job(job, Job.State.FAILED, "The command that was doing this job stopped.")
        return
    for chunk in job.chunks.filter(state=Chunk.State.CLAIMED, expires_at__lt=now):
        give_back(chunk, "A worker stopped in the middle of its work.")
    dispatch(job)


def _has_worker(queue: str) -> bool:
    # Ending a job cannot be undone, so a heartbeat that is merely late gets several leases of grace.
    recent = Worker.objects.filter(expires_at__gt=timezone.now() - 4 * lease())
    return any(queue in worker.queues for worker in recent)
