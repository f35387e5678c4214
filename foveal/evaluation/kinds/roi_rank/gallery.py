"""The images of a ranking run that its dashboard asks for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foveal.datasets.models import Image
from foveal.evaluation.declarations import Metric
from foveal.evaluation.gallery import worst_first
from foveal.evaluation.kind import Query
from foveal.evaluation.kinds.roi_rank.candidates import candidate_ranks
from foveal.evaluation.kinds.roi_rank.trial import Trial
from foveal.evaluation.models import Configuration
from foveal.vision.arrays import Mask


@dataclass(frozen=True)
class Card:
    image: Image
    value: float | None
    layer: str
    """The rank of each candidate, as digits."""
    note: str


def gallery(trial: Trial, configuration: Configuration, metric: Metric, query: Query) -> Any:
    values = trial.agreement(configuration).per_image(metric)
    page = worst_first(values, np.flatnonzero(_asked_for(trial, configuration, query)), metric, query)
    rows = trial.rows([configuration], trial.sheet.image_ids[page.object_list].tolist())
    page.object_list = [
        Card(
            image=row.image,
            value=None if np.isnan(value) else value,
            layer="".join(map(str, candidate_ranks(row.candidates, row.details[configuration.label]))),
            note=row.details[configuration.label].get("note", ""),
        )
        for row, value in zip(rows, values[page.object_list].tolist(), strict=True)
    ]
    return page


def _asked_for(trial: Trial, configuration: Configuration, query: Query) -> Mask:
    """The images with the note, and with a pair of the ranks, that the query names."""
    tables = trial.agreement(configuration).tables
    wanted, cells = np.ones(len(tables), bool), [_rank_or_any(query.get(side, "")) for side in ("true", "predicted")]
    if cells != [slice(None)] * 2:
        wanted &= tables[:, cells[0], cells[1]].any((1, 2))
    if note := query.get("note"):
        wanted &= trial.sheet.scored(configuration).notes == note
    return wanted


def _rank_or_any(text: str) -> slice:
    return slice(int(text), int(text) + 1) if text in list("01234") else slice(None)
