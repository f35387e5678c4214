"""Telling workers about chunks. A message is only a hint: lost ones are sent again, and repeats do nothing."""

import logging
from functools import partial

from django.db import transaction
from django.utils import timezone

from foveal.workers.models import Chunk, Job, Worker, lease_end

logger = logging.getLogger(__name__)

CHUNKS_PER_WORKER = 2


def dispatch(job: Job) -> None:
    """Keep only a few of a job's chunks in the queue, so that a job started later takes turns with it."""
    waiting = job.chunks.filter(state=Chunk.State.WAITING)
    queue = waiting.values_list("queue", flat=True).first()
    if queue is None or job.private_queue:
        return
    now = timezone.now()
    under_way = job.chunks.filter(state__in=[Chunk.State.WAITING, Chunk.State.CLAIMED], expires_at__gt=now).count()
    room = max(CHUNKS_PER_WORKER * Worker.count_serving(queue) - under_way, 0)
    if ids := list(waiting.exclude(expires_at__gt=now).order_by("pk").values_list("pk", flat=True)[:room]):
        waiting.filter(pk__in=ids).update(expires_at=lease_end())
        transaction.on_commit(partial(publish, "foveal.work_on_chunk", ids, queue))


def publish(task: str, ids: list[int], queue: str) -> None:
    from foveal.workers.celery import app

    try:
        for each in ids:
            app.tasks[task].apply_async([each], queue=queue, retry=False)
    except Exception:
        logger.warning("The queue cannot be reached.", exc_info=True)
