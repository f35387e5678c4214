"""Reading clicks for analysis."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from foveal.annotations.clicks.models import Click, ClickSource
from foveal.datasets.queries import on_images
from foveal.datasets.selection import TRAITS, Trait
from foveal.vision.arrays import Array


def valid_clicks() -> QuerySet[Click]:
    return Click.objects.filter(flag="")


def points_of(clicks: QuerySet[Click]) -> Array:
    """n × 2 of (x, y)."""
    return np.array(list(clicks.values_list("x", "y")), float).reshape(-1, 2)


def points_by_image(source_id: int, image_ids: Collection[int]) -> dict[int, Array]:
    """A source's valid clicks on each of a few images that has any, in order of arrival."""
    points = defaultdict(list)
    clicks = on_images(valid_clicks().filter(source=source_id), image_ids).order_by("pk")
    for image_id, x, y in clicks.values_list("image", "x", "y"):
        points[image_id].append((x, y))
    return {image_id: np.array(each) for image_id, each in points.items()}


@dataclass(frozen=True)
class Tally:
    """What every view of clicks must say: how many it uses, how many are simulated, and how many are left out."""

    valid: int
    simulated: int
    left_out: dict[str, int]


def tally(clicks: QuerySet[Click]) -> Tally:
    return _tally(list(clicks.values_list("source__simulated", "flag").annotate(Count("pk")).order_by()))


def tally_sources(sources: QuerySet[ClickSource]) -> Tally:
    """The same for whole studies and files, from their running counts, so that only clicks left out are read."""
    counted = {source.pk: source for source in sources.annotate(answers=Sum("study__stimuli__valid"))}
    left_out = Click.objects.filter(source__in=list(counted), flag__gt="").values_list("source", "flag")
    rows = [(source.simulated, "", source.answers or source.imported) for source in counted.values()]
    for source_id, flag, count in left_out.annotate(Count("pk")).order_by():
        source = counted[source_id]
        rows += [(source.simulated, flag, count), (source.simulated, "", -count if source.imported else 0)]
    return _tally(rows)


def _tally(rows: Sequence[tuple[bool, str, int]]) -> Tally:
    by_flag = Counter[str]()
    for _, flag, count in rows:
        by_flag[flag] += count
    simulated = sum(count for is_simulated, flag, count in rows if is_simulated and not flag)
    return Tally(by_flag.pop("", 0), simulated, dict(by_flag))


TRAITS["clicks"] = Trait(
    "clicks",
    "Run a click study, or import clicks.",
    lambda: Q(Exists(valid_clicks().filter(image=OuterRef("pk")))),
)
