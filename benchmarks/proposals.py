"""The wait for a mask after a click on a prepared image, with real SAM and real workers.

It is measured on idle workers, and again while a `segment` run goes on and other images are being prepared.
"""

import os
import time
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._support import shared
from foveal.platform.bootstrap import load_django, prepare_database
from foveal.platform.processes import children
from tests.harness.programs import wait_until
from tests.models.checkpoints import real_variables


def measure(quick: bool) -> dict[str, float]:
    with TemporaryDirectory() as home, children() as started:
        os.environ.update(real_variables(), FOVEAL_HOME=home)
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        load_django()
        prepare_database()
        return _measure(started, clicks=30 if quick else 150)


def _measure(started, clicks):
    from foveal.annotations import proposals
    from foveal.datasets.importing.service import import_path
    from foveal.evaluation.forms import launch_arguments
    from foveal.evaluation.kinds import find_kind
    from foveal.evaluation.launching import launch_run
    from foveal.platform.projects import DEFAULT_PROJECT, find_project
    from foveal.workers.commands import DEFAULT_PROCESSES, start_workers
    from foveal.workers.stages import QUEUES

    project, rng = find_project(DEFAULT_PROJECT), np.random.default_rng(0)
    dataset = import_path(project=project, name="photos", path=shared("data/coco/images"), quiet=True).dataset
    image, *others = dataset.images.order_by("-path")
    started += start_workers(QUEUES, DEFAULT_PROCESSES)
    wait_until(lambda: not proposals.why_unavailable() and proposals.prepare_image(image), 900)

    def click():
        time.sleep(rng.uniform(0.1, 0.3))
        start = time.perf_counter()
        assert proposals.propose_mask(image, points=[(*(rng.random(2) * image.shape[::-1]).tolist(), True)])
        return time.perf_counter() - start

    idle, busy = [click() for _ in range(clicks)], []
    run = launch_run(**launch_arguments(kind=find_kind("segment"), dataset=dataset))
    wait_until(run.entries.filter(scored=True).exists, 900)
    for _ in range(clicks):
        if proposals.prepare_image(others[0]):
            others.append(others.pop(0))
        busy.append(click())
    return {
        "clicks": clicks,
        "idle_median_seconds": float(np.median(idle)),
        "busy_median_seconds": float(np.median(busy)),
        "busy_p95_seconds": float(np.percentile(busy, 95)),
        "run_still_going": run.entries.filter(scored=False).exists(),
    }
