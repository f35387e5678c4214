"""One saliency run on PostgreSQL and Redis: two single-threaded workers against one, and one against a plain loop.

`overhead_ms` is what a worker's run takes per image beyond the loop's scoring and summary, plus reading the image from
storage. It covers messages, claims, freezing the ground truth and storing results. Times are the best of some rounds.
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
        files = cots_files(frames=100 if quick else 300, size=(1280, 720), clicks=100)
        return _compare(write_files(Path(home, "images"), files), started, rounds=2 if quick else 3)


def _compare(folder, started, rounds):
    import cv2

    from foveal.datasets.importing.service import import_path
    from foveal.platform.projects import DEFAULT_PROJECT, find_project
    from foveal.workers.commands import start_workers
    from foveal.workers.models import Worker
    from foveal.workers.stages import CPU

    dataset = import_path(project=find_project(DEFAULT_PROJECT), name="images", path=folder, quiet=True).dataset
    cv2.setNumThreads(1)
    seconds, loops = {}, []
    for count in (1, 2):
        started += start_workers([CPU], 1)
        wait_until(lambda count=count: Worker.count_serving(CPU) == count)
        _run(dataset, limit=64)  # Imports and compiles.
        for _ in range(rounds):
            job = (run := _run(dataset)).job
            seconds[count] = min(seconds.get(count, float("inf")), (job.ended_at - run.created_at).total_seconds())
            if count == 1:
                loops.append(_plain_loop(run))
    images, (loop, reading) = run.entries.count(), min(loops)
    return {
        "images": images,
        "plain_loop_seconds": loop,
        "one_worker_seconds": seconds[1],
        "two_workers_seconds": seconds[2],
        "efficiency": seconds[1] / (2 * seconds[2]),
        "overhead_ms": 1000 * (seconds[1] - loop + reading) / images,
    }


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
    """The seconds that the same work takes with no queue and nothing stored, and those of them spent on storage."""
    from foveal.datasets.files import read_original
    from foveal.evaluation.kinds import find_kind
    from foveal.evaluation.stages import Summarise

    run.refresh_from_db()
    kind, configurations = find_kind(run.kind), list(run.configurations.all())
    entries = list(run.entries.select_related("image__dataset"))
    start = time.perf_counter()
    for entry in entries:
        list(kind.score(run, entry, configurations))
    Summarise(run, kind).work()
    scored = time.perf_counter()
    for entry in entries:
        read_original(entry.image)
    return scored - start, time.perf_counter() - scored
