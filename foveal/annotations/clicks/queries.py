"""Reading clicks for analysis."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from foveal.annotations.clicks.models import Click, ClickSource
from foveal.datasets.selection import TRAITS, Trait
from foveal.vision.arrays import Array


def valid_clicks() -> QuerySet[Click]:
    return Click.objects.filter(flag="")


def points_of(clicks: QuerySet[Click]) -> Array:
    """n × 2 of (x, y)."""
    return np.array(list(clicks.values_list("x", "y")), float).reshape(-1, 2)


@dataclass(frozen=True)
class Tally:
    """What every view of clicks must say: how many it uses, how many are simulated, and how many are left out."""

    valid: int
    simulated: int
    left_out: dict[str, int]


def tally(clicks: QuerySet[Click]) -> Tally:
    rows = list(clicks.values_list("source", "flag").annotate(Count("pk")).order_by())
    simulated = set(
        ClickSource.objects.filter(pk__in={row[0] for row in rows}, simulated=True).values_list("pk", flat=True)
    )
    by_flag: dict[str, int] = {}
    for _, flag, count in rows:
        by_flag[flag] = by_flag.get(flag, 0) + count
    return Tally(
        by_flag.pop("", 0), sum(count for source, flag, count in rows if source in simulated and not flag), by_flag
    )


TRAITS["clicks"] = Trait(
    "clicks",
    "Run a click study, or import clicks.",
    lambda: Q(Exists(valid_clicks().filter(image=OuterRef("pk")))),
)
