"""How one configuration's ranks agree with the true ones, image by image."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from foveal.evaluation.declarations import Metric
from foveal.evaluation.kinds.roi_rank.measures import COUNTS, count_columns
from foveal.evaluation.kinds.roi_rank.methods import CEILING
from foveal.evaluation.kinds.roi_rank.sheet import Ranking, Truths
from foveal.evaluation.models import Configuration
from foveal.vision.arrays import Array


class Agreement:
    def __init__(self, configuration: Configuration, ranking: Ranking, truths: Truths) -> None:
        self.configuration, self.ranking = configuration, ranking
        self.estimates: dict[tuple[float, ...], dict[str, Any]] = {}
        """By the weights and β that were last asked for."""
        if configuration.method == CEILING:
            self.tables, self.defined = truths.between_annotators, truths.has_annotators
        else:
            self.tables = truths.agreed.transitions(ranking.ranks).astype(np.int32)
            self.defined = truths.agreed.defined & ranking.ranks.defined

    @cached_property
    def columns(self) -> Array:
        """A row for each of `COUNTS`."""
        return np.where(self.defined, count_columns(self.tables), np.nan)

    def per_image(self, metric: Metric) -> Array:
        return metric.pool(*self.columns)

    def values(self, metrics: Mapping[str, Metric]) -> Iterator[dict[str, float]]:
        """Each image's counts and figures, as its result stores them."""
        keys = [*metrics, *COUNTS]
        for row in np.vstack([*map(self.per_image, metrics.values()), self.columns]).T:
            yield {key: value for key, value in zip(keys, row.tolist(), strict=True) if isfinite(value)}
