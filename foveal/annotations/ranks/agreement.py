"""A task's agreement, and how long its annotators took."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from math import isnan, nan
from statistics import fmean, median
from typing import Any

import numpy as np

from foveal.annotations.ranks.comparisons import compare_each
from foveal.annotations.ranks.models import Assignment, Task
from foveal.annotations.ranks.tasks import assignments_of
from foveal.metrics.agreement import ordinal_alpha, weighted_kappa
from foveal.vision.arrays import Array


@dataclass(frozen=True)
class Pair:
    one: str
    other: str
    units: int
    same_share: float
    kappa: float | None
    linear_kappa: float | None


@dataclass(frozen=True)
class Effort:
    annotator: str
    done: int
    skipped: int
    flagged: int
    seconds: float
    median_seconds: float | None


@dataclass(frozen=True)
class Agreement:
    alpha: float | None
    units: int
    """Categories or objects, counted per image, that at least two annotators rated."""
    pairs: list[Pair]
    outline_iou: float | None
    outlined: int
    annotators: list[Effort]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def agreement_of(task: Task) -> Agreement:
    """From the annotators' own answers: settling changes nothing here."""
    units, ious = _units_and_ious(task)
    names = sorted({name for unit in units for name in unit})
    ratings = np.array([[unit.get(name, nan) for unit in units] for name in names]).reshape(len(names), len(units))
    return Agreement(
        alpha=_defined(ordinal_alpha(ratings)),
        units=len(units),
        pairs=list(_pairs(names, ratings)),
        outline_iou=fmean(ious) if ious else None,
        outlined=len(ious),
        annotators=_efforts(task),
    )


def _units_and_ious(task: Task) -> tuple[list[Mapping[str, int]], list[float]]:
    units: list[Mapping[str, int]] = []
    ious: list[float] = []
    for comparison in compare_each(task, task.entries.filter(answered__gt=1)):
        units += (said for said in comparison.ratings.values() if len(said) > 1)
        ious += comparison.ious.values()
    return units, ious


def _pairs(names: Sequence[str], ratings: Array) -> Iterable[Pair]:
    for (name, one), (other_name, other) in combinations(zip(names, ratings, strict=True), 2):
        if shared := int(np.isfinite(one + other).sum()):
            quadratic, linear = weighted_kappa(one, other), weighted_kappa(one, other, weights="linear")
            same = int((one == other).sum()) / shared
            yield Pair(name, other_name, shared, same, _defined(quadratic), _defined(linear))


def _efforts(task: Task) -> list[Effort]:
    work: defaultdict[str, list[Any]] = defaultdict(list, {each.username: [] for each in task.annotators.all()})
    for row in assignments_of(task).values_list("annotator__username", "state", "flag", "seconds", named=True):
        work[row.annotator__username].append(row)
    efforts = []
    for name, rows in sorted(work.items()):
        done = [row.seconds for row in rows if row.state == Assignment.State.DONE]
        skipped = sum(row.state == Assignment.State.SKIPPED for row in rows)
        flagged, seconds = sum(bool(row.flag) for row in rows), sum(row.seconds for row in rows)
        efforts.append(Effort(name, len(done), skipped, flagged, seconds, median(done) if done else None))
    return efforts


def _defined(value: float) -> float | None:
    return None if isnan(value) else value
