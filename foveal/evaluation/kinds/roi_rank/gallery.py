"""The dashboard's images, worst first."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.paginator import Paginator

from foveal.datasets.models import Image
from foveal.evaluation.declarations import Metric
from foveal.evaluation.kind import Query
from foveal.evaluation.kinds.roi_rank.candidates import candidate_ranks
from foveal.evaluation.kinds.roi_rank.trial import Trial
from foveal.evaluation.leaderboard import worst_first
from foveal.evaluation.models import Configuration

PAGE_SIZE = 12
FILTERS = ("true", "predicted", "note")


@dataclass(frozen=True)
class Card:
    image: Image
    value: float | None
    layer: str
    """The rank of each candidate, as digits."""
    note: str


def gallery(trial: Trial, configuration: Configuration, metric: Metric, query: Query) -> Any:
    if trial.differs or any(query.get(name) for name in FILTERS):
        image_ids: Any = _filtered(trial, configuration, metric, query)
    else:
        image_ids = worst_first(configuration, metric).values_list("image", flat=True)
    page = Paginator(image_ids, PAGE_SIZE).get_page(query.get("page"))
    shown = trial.narrowed(list(page))
    agreement, index_of = shown.agreements[configuration.label], shown.sheet.indices
    values = agreement.per_image(metric)
    page.object_list = [
        Card(
            image=shown.sheet.images[index],
            value=None if np.isnan(values[index]) else values[index],
            layer="".join(map(str, candidate_ranks(shown.sheet.candidates[index], agreement.details[index]))),
            note=agreement.details[index].get("note", ""),
        )
        for index in (index_of[image_id] for image_id in page)
    ]
    return page


def _filtered(trial: Trial, configuration: Configuration, metric: Metric, query: Query) -> list[int]:
    """Only the images with the note, and with a pair of the ranks, that were asked for."""
    agreement = trial.agreements[configuration.label]
    values, cells = agreement.per_image(metric), [_rank_or_any(query.get(side, "")) for side in ("true", "predicted")]
    order = np.argsort(-values if metric.better == "lower" else values, kind="stable")
    if cells != [slice(None)] * 2:
        order = order[agreement.tables[order, cells[0], cells[1]].sum((1, 2)) > 0]
    if note := query.get("note"):
        order = order[[agreement.details[index].get("note") == note for index in order]]
    return [trial.sheet.images[index].pk for index in order.tolist()]


def _rank_or_any(text: str) -> slice:
    return slice(int(text), int(text) + 1) if text in list("01234") else slice(None)
