"""One saliency run on PostgreSQL and Redis: two single-threaded workers against one, and one against a plain loop.

`overhead_ms` is what a worker's run takes per image beyond the loop's scoring and summary, plus reading a 1280 × 720
image from storage. It covers messages, claims, freezing the ground truth, storing results and the leaderboard. That run
is on tiny images, since it would be lost in the noise of scoring large ones. Times are the best of some rounds.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from foveal.platform.bootstrap import load_django, prepare_database
from foveal.platform.processes import children
from tests.harness.programs import wait_until
from tests.harness.services import running_services
from tests.samples import cots_files, write_files

METHODS = ("sara", "centre")


def measure(quick: bool) -> dict[str, float]:
    with TemporaryDirectory() as home, running_services() as (postgres, redis), children() as started:
        os.environ.update(FOVEAL_HOME=home, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.new_database())
        os.environ["OMP_NUM_THREADS"] = "1"
        load_django()
        prepare_database()
        frames = 100 if quick else 200
        large, tiny = (_dataset(Path(home, str(size[0])), frames, size) for size in ((1280, 720), (64, 36)))
        return _compare(large, tiny, started, rounds=2 if quick else 3)


def _dataset(folder, frames, size):
    from foveal.datasets.importing.service import import_path
    from foveal.platform.projects import DEFAULT_PROJECT, find_project

    write_files(folder, cots_files(frames=frames, size=size, clicks=100))
    return import_path(project=find_project(DEFAULT_PROJECT), name=folder.name, path=folder, quiet=True).dataset


def _compare(large, tiny, started, rounds):
    import cv2

    from foveal.datasets.files import read_original
    from foveal.workers.commands import start_workers
    from foveal.workers.models import Worker
    from foveal.workers.stages import CPU

    def add_worker(count):
        started.extend(start_workers([CPU], 1))
        wait_until(lambda: Worker.count_serving(CPU) == count)
        _run(large, limit=64)  # Imports and compiles.

    cv2.setNumThreads(1)
    add_worker(1)
    runs = [_run(tiny) for _ in range(rounds)]
    beyond_loop = min(map(_seconds, runs)) - min(map(_plain_loop, runs))
    images, start = list(large.images.select_related("dataset")), time.perf_counter()
    for image in images:
        read_original(image)
    reading = time.perf_counter() - start
    one = min(_seconds(_run(large)) for _ in range(rounds))
    add_worker(2)
    two = min(_seconds(_run(large)) for _ in range(rounds))
    return {
        "images": len(images),
        "one_worker_seconds": one,
        "two_workers_seconds": two,
        "efficiency": one / (2 * two),
        "overhead_ms": 1000 * (beyond_loop + reading) / len(images),
    }


def _seconds(run):
    return (run.job.ended_at - run.created_at).total_seconds()


def _run(dataset, limit=None):
    from foveal.evaluation.forms import launch_arguments
    from foveal.evaluation.kinds import find_kind
    from foveal.evaluation.launching import launch_run

    run = launch_run(**launch_arguments(kind=find_kind("saliency"), dataset=dataset, methods=METHODS, limit=limit))
    while run.job.is_running:
        time.sleep(0.25)
        run.job.refresh_from_db()
    assert run.job.state == "done"
    assert not run.job.failures.exists()
    return run


def _plain_loop(run):
    """The seconds that the same work takes with no queue and nothing stored."""
    from foveal.evaluation.kinds import find_kind
    from foveal.evaluation.stages import Summarise

    run.refresh_from_db()
    kind, configurations = find_kind(run.kind), list(run.configurations.all())
    entries = list(run.entries.select_related("image__dataset"))
    start = time.perf_counter()
    for entry in entries:
        list(kind.score(run, entry, configurations))
    Summarise(run, kind).work()
    return time.perf_counter() - start
