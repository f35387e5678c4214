"""Doing a job in the calling process, for commands that need no running server."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

from django.db import OperationalError, connection
from tqdm import tqdm

from foveal.platform.errors import FovealError
from foveal.workers.jobs import cancel_job
from foveal.workers.models import Chunk, Job, Worker
from foveal.workers.progress import progress_of
from foveal.workers.runner import Runner
from foveal.workers.stages import GPU

POLL_SECONDS = 0.02
PATIENCE_SECONDS = 60


def run_in_foreground(start: Callable[[str], Job], *, quiet: bool = False) -> Job:
    """Call `start` with a queue that only this process serves, and work until its job ends.

    A job that ignores the queue is shared with any running workers. Ctrl-C cancels the job.
    """
    queue = f"private-{uuid4().hex}"
    runner, ended = Runner([queue]), threading.Event()
    try:
        job = start(queue)
        outages: list[OperationalError] = []
        threads = [
            threading.Thread(target=_work, args=(runner, job.pk, index, ended, outages), daemon=True)
            for index in range(min(os.cpu_count() or 1, 8))
        ]
        try:
            for thread in threads:
                thread.start()
            _show_progress(job, ended, quiet)
        except KeyboardInterrupt:
            cancel_job(job)
            raise
        for thread in threads:
            thread.join()
        if outages:
            raise outages[0]
        job.refresh_from_db()
    except OperationalError as error:
        raise FovealError(f"The database cannot be used: {error}") from error
    finally:
        ended.set()
        with suppress(OperationalError):
            runner.stop()
    if job.state != Job.State.DONE:
        raise FovealError(job.error or f"The job was {job.state if job.ended_at else 'interrupted'}.")
    return job


def _work(runner: Runner, job_id: int, index: int, ended: threading.Event, outages: list[OperationalError]) -> None:
    idle, failing_since = 0, 0.0
    try:
        while not ended.wait(POLL_SECONDS * min(1 + idle / 10, 15) if idle else 0):
            try:
                idle = 0 if _do_a_chunk(runner, job_id, takes_models=index == 0) else idle + 1
                if idle and not Job.objects.filter(pk=job_id, state=Job.State.RUNNING).exists():
                    return
                failing_since = 0
            except OperationalError as error:
                connection.close()
                idle, failing_since = idle + 1, failing_since or time.monotonic()
                if time.monotonic() - failing_since > PATIENCE_SECONDS:
                    outages.append(error)
                    return
    finally:
        ended.set()
        connection.close()


def _do_a_chunk(runner: Runner, job_id: int, *, takes_models: bool) -> bool:
    waiting = Chunk.objects.filter(job=job_id, state=Chunk.State.WAITING).order_by("pk").values_list("pk", "queue")
    chunk_id, queue = waiting.first() or (0, "")
    # Models use every core, so one thread takes their chunks, and none if a worker already holds them.
    if not chunk_id or (queue == GPU and (not takes_models or Worker.count_serving(GPU))):
        return False
    runner.work(chunk_id)
    return True


def _show_progress(job: Job, ended: threading.Event, quiet: bool) -> None:
    with tqdm(desc=job.stage_title, leave=False, disable=quiet or None) as bar:
        announced = ""
        while not ended.wait(0.2):
            try:
                job.refresh_from_db()
                progress = progress_of(job)
            except OperationalError:
                connection.close()
                continue
            if job.stage_title != announced:
                announced = job.stage_title
                bar.set_description(announced, refresh=False)
                bar.reset(progress.total)
                if bar.disable and not quiet:
                    bar.write(f"{announced}…", file=sys.stderr)
            bar.update(progress.done - bar.n)
