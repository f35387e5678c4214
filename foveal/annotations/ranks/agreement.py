"""A task's agreement, and how long its annotators took."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import chain, combinations
from math import isnan, nan
from operator import itemgetter
from statistics import median
from typing import Any

import numpy as np
import orjson
from django.db.models import Count, Sum, TextField
from django.db.models.functions import Cast

from foveal.annotations.ranks.models import Assignment, Task
from foveal.annotations.ranks.tasks import assignments_of
from foveal.metrics.agreement import ordinal_alpha, weighted_kappa
from foveal.platform.models import User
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
    entries = task.entries.filter(answered__gt=1)
    texts = entries.order_by("pk").values_list(Cast("ratings", TextField()), flat=True)
    units = list(chain.from_iterable(map(orjson.loads, texts)))  # Several times faster than Django's decoding.
    names = sorted(set().union(*units))
    ratings = np.array([[unit.get(name, nan) for unit in units] for name in names]).reshape(len(names), len(units))
    outlines = entries.aggregate(count=Sum("outlined", default=0), ious=Sum("iou_sum"))
    return Agreement(
        alpha=_defined(ordinal_alpha(ratings)),
        units=len(units),
        pairs=list(_pairs(names, ratings)),
        outline_iou=outlines["ious"] / outlines["count"] if outlines["count"] else None,
        outlined=outlines["count"],
        annotators=_efforts(task),
    )


def latest_agreement(task: Task) -> Agreement:
    """The same for pages, which are leafed through. It is worked out again once anyone has saved anything."""
    saves = assignments_of(task).aggregate(Count("pk"), Sum("revision"))
    return _agreement_at(task, task.created_at, *saves.values(), *task.annotators.values_list("username"))


@lru_cache(maxsize=8)
def _agreement_at(task: Task, *version: Hashable) -> Agreement:
    return agreement_of(task)


def _pairs(names: Sequence[str], ratings: Array) -> Iterable[Pair]:
    for (name, one), (other_name, other) in combinations(zip(names, ratings, strict=True), 2):
        if shared := int(np.isfinite(one + other).sum()):
            quadratic, linear = weighted_kappa(one, other), weighted_kappa(one, other, weights="linear")
            same = int((one == other).sum()) / shared
            yield Pair(name, other_name, shared, same, _defined(quadratic), _defined(linear))


def _efforts(task: Task) -> list[Effort]:
    work: defaultdict[int, list[Any]] = defaultdict(list, {each.pk: [] for each in task.annotators.all()})
    for row in assignments_of(task).values_list("annotator", "state", "flag", "seconds"):
        work[row[0]].append(row)
    done_state, skipped_state, efforts = Assignment.State.DONE.value, Assignment.State.SKIPPED.value, []
    for pk, name in sorted(User.objects.filter(pk__in=work).values_list("pk", "username"), key=itemgetter(1)):
        _, states, flags, seconds = zip(*work[pk], strict=True) if work[pk] else [()] * 4
        done = [each for state, each in zip(states, seconds, strict=True) if state == done_state]
        flagged, middle = len(flags) - flags.count(""), median(done) if done else None
        efforts.append(Effort(name, len(done), states.count(skipped_state), flagged, sum(seconds), middle))
    return efforts


def _defined(value: float) -> float | None:
    return None if isnan(value) else value
