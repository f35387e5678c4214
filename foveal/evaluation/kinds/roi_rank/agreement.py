"""How one configuration's ranks agree with the true ones, image by image."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import permutations
from math import isfinite

import numpy as np

from foveal.evaluation.declarations import Metric
from foveal.evaluation.kinds.roi_rank.measures import COUNTS, count_columns
from foveal.evaluation.kinds.roi_rank.methods import CEILING, Detail
from foveal.evaluation.kinds.roi_rank.sheet import Truth
from foveal.evaluation.models import Configuration
from foveal.metrics.ranks import transition_tables
from foveal.vision.arrays import Array


class Agreement:
    def __init__(self, configuration: Configuration, details: Sequence[Detail], truths: Sequence[Truth]) -> None:
        self.configuration, self.details = configuration, details
        if configuration.method == CEILING:
            sides = [list(permutations(truth.get("answers", ()), 2)) for truth in truths]
        else:
            sides = [
                [(truth["ranks"], detail["ranks"])] if truth and "ranks" in detail else []
                for truth, detail in zip(truths, details, strict=True)
            ]
        sizes, flat = np.array([len(each) for each in sides]), [pair for each in sides for pair in each]
        self.defined = sizes > 0
        self.tables = np.zeros((len(truths), 5, 5), int)
        tables = transition_tables([true for true, _ in flat], [predicted for _, predicted in flat])
        self.tables[self.defined] = np.add.reduceat(tables, (sizes.cumsum() - sizes)[self.defined])

    @cached_property
    def columns(self) -> Array:
        return np.where(self.defined, count_columns(self.tables), np.nan)

    def per_image(self, metric: Metric) -> Array:
        return metric.pool(*self.columns)

    def counts(self) -> list[dict[str, float]]:
        return [dict(zip(COUNTS, row, strict=True)) for row in self.columns.T.tolist()]

    def values(self, metrics: Mapping[str, Metric]) -> list[dict[str, float]]:
        """Each image's counts and figures, as its result stores them."""
        keys, rows = [*metrics, *COUNTS], np.vstack([*map(self.per_image, metrics.values()), self.columns]).T
        return [{key: value for key, value in zip(keys, row, strict=True) if isfinite(value)} for row in rows.tolist()]
