"""The rule for stopping early, replayed on the clicks of COTS's masked frames, against a fixed target.

Each replay draws the frame's clicks with replacement. It is right if it ends with the object that all clicks favour.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._support import shared
from foveal.platform.bootstrap import load_django, prepare_database

REPLAYS = 200


def measure(quick: bool) -> dict[str, float]:
    with TemporaryDirectory() as home:
        os.environ["FOVEAL_HOME"] = home
        os.environ.pop("DATABASE_URL", None)
        load_django()
        prepare_database()
        return _replay(shared("data/cots"))


def _replay(cots: Path) -> dict[str, float]:
    from foveal.annotations.clicks.crowd.votes import regions_of, stopping_rule
    from foveal.annotations.clicks.queries import points_of
    from foveal.annotations.clicks.studies import create_study
    from foveal.datasets.importing.service import import_path
    from foveal.datasets.selection import having
    from foveal.platform.projects import find_project

    dataset = import_path(project=find_project("default"), name="cots", path=cots, quiet=True).dataset
    study = create_study(dataset=dataset, name="Replay", target="confidence")
    rule, rng, outcomes = stopping_rule(study), np.random.default_rng(0), []
    frames = having(dataset.images.order_by("path"), ["objects", "clicks"])
    for image in frames:
        regions = regions_of(study.key, study.object_set_id, study.object_version, image.pk, image.shape)
        votes = np.array([regions.votes([point]) for point in points_of(image.clicks.order_by("pk"))])
        is_top = votes.sum(axis=0) == votes.sum(axis=0).max()
        for _ in range(REPLAYS):
            running = rng.choice(votes, study.target_clicks).cumsum(axis=0)
            settled = (n for n, counts in enumerate(running.tolist(), 1) if rule.is_settled(counts, clicks=n))
            clicks = next(settled, study.target_clicks)
            outcomes.append((clicks, is_top[running[clicks - 1].argmax()], is_top[running[-1].argmax()]))
    mean_clicks, accuracy, fixed_accuracy = np.mean(outcomes, axis=0).tolist()
    return {"frames": len(frames), "mean_clicks": mean_clicks, "accuracy": accuracy, "fixed_accuracy": fixed_accuracy}
