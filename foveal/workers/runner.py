"""Doing chunks in this process, while a heartbeat keeps their leases."""

import errno
import logging
import os
import socket
import threading
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from foveal.platform.errors import FovealError
from foveal.vision.models import ModelError
from foveal.vision.models.devices import device_in_use
from foveal.workers import ledger
from foveal.workers.capabilities import loaded_models, survey
from foveal.workers.models import Chunk, Worker, lease_end
from foveal.workers.stages import GPU, INTERACTIVE, Stage, stages_of
from foveal.workers.sweeper import sweep

logger = logging.getLogger(__name__)

BEATS_PER_LEASE = 5
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Runner:
    def __init__(self, queues: Sequence[str]) -> None:
        Worker.objects.filter(expires_at__lt=timezone.now() - timedelta(days=1)).delete()
        self._holds_models = GPU in queues or INTERACTIVE in queues
        self.worker = Worker(name=f"{socket.gethostname()}:{os.getpid()}", queues=list(queues))
        self._report()
        logger.info("A worker started.", extra={"queues": queues})
        self._deadlines: dict[Chunk, float] = {}
        self._stopped = threading.Event()
        self._heartbeat = threading.Thread(target=self._beat_until_stopped, daemon=True)
        self._heartbeat.start()

    def work(self, chunk_id: int) -> None:
        """A next stage of one chunk follows at once, so that a small job queues behind a large one only once."""
        while chunk := ledger.claim(chunk_id):
            self._do(chunk)
            later = Chunk.objects.filter(job=chunk.job_id, job__stage__gt=chunk.job.stage, queue__in=self.worker.queues)
            if len(ids := later.values_list("pk", flat=True)[:2]) != 1:
                return
            chunk_id = ids[0]

    def _do(self, chunk: Chunk) -> None:
        try:
            stage = stages_of(chunk.job)[chunk.job.stage]
            self._deadlines[chunk] = time.monotonic() + stage.seconds_allowed
            stage.load(chunk.items)
            ledger.commit(chunk, stage, *_compute(stage, chunk.items))
        except (FovealError, ModelError) as error:
            ledger.abort(chunk, str(error))
        except Exception as error:
            connection.close_if_unusable_or_obsolete()
            ledger.give_back(chunk, explain(error))
        finally:
            self._deadlines.pop(chunk, None)

    def stop(self) -> None:
        """Sign off, and let the leases lapse now so that another worker takes over at once."""
        self._stopped.set()
        self._heartbeat.join()
        for chunk in list(self._deadlines):
            ledger.held(chunk).update(expires_at=timezone.now())
        self.worker.delete()

    def _beat_until_stopped(self) -> None:
        while True:
            try:
                self._beat()
            except Exception:
                logger.exception("The heartbeat failed, and will be tried again.")
                connection.close()
            if self._stopped.wait(settings.LEASE_SECONDS / BEATS_PER_LEASE):
                connection.close()
                return

    def _report(self) -> None:
        if self._holds_models:
            self.worker.device, self.worker.loaded_models = device_in_use(), loaded_models()
            self.worker.obstacles = survey()
        self.worker.expires_at = lease_end()
        self.worker.save()

    def _beat(self) -> None:
        self._report()
        for chunk, deadline in list(self._deadlines.items()):
            if time.monotonic() > deadline:
                ledger.give_back(chunk, "The work took too long and was stopped.")
                # A thread that hangs in native code cannot be interrupted.
                os._exit(1)
            ledger.held(chunk).update(expires_at=lease_end())
        sweep()


def _compute(stage: Stage[Any], items: Sequence[int]) -> tuple[dict[int, Any], dict[int, str]]:
    outputs, failures = {}, {}
    for item in items:
        try:
            outputs[item] = stage.compute(item)
        except (DatabaseError, ModelError):
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise FovealError("The disk is full. Ask the operator to free some space, then try again.") from error
            failures[item] = explain(error)
    return outputs, failures


def explain(error: Exception) -> str:
    if isinstance(error, FovealError | ModelError):
        return str(error)
    logger.error("A job met an unexpected error.", exc_info=error)
    return f"{type(error).__name__}: {error}"
