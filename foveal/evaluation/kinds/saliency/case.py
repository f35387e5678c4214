"""What saliency methods take and give."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from foveal.evaluation.kind import image_rng
from foveal.evaluation.maps.sight import Sight
from foveal.platform.errors import FovealError
from foveal.vision import Grid, rank_cells, tiers
from foveal.vision.arrays import Array, Pixels
from foveal.vision.density import cell_density


@dataclass(frozen=True)
class CellScores:
    """A grid × grid array of scores, the named terms that add up to it, and what breaks its ties.

    `map` is the saliency map behind the scores. Without one, the map metrics see each cell filled with its score.
    """

    scores: Array
    terms: dict[str, Array] = field(default_factory=dict)
    ties: Array | None = None
    map: Array | None = None

    @cached_property
    def ranks(self) -> Array:
        return rank_cells(self.scores, ties=self.ties)

    @cached_property
    def tiers(self) -> Array:
        return tiers(self.ranks)


def click_scores(points: Array, grid: Grid, sigma: float) -> CellScores:
    """Cells scored by their clicks, with ties going to the higher density."""
    return CellScores(grid.count(points), ties=cell_density(points, grid, sigma=sigma))


class Case:
    """One image under one configuration."""

    def __init__(self, sight: Sight, parameters: Mapping[str, Any]) -> None:
        self.sight, self.image, self.parameters, self.seed = sight, sight.image, parameters, parameters["seed"]

    def rng(self) -> np.random.Generator:
        return image_rng(self.image, self.seed)

    @cached_property
    def grid(self) -> Grid:
        try:
            return Grid(self.image.shape, self.parameters["grid"])
        except ValueError as error:
            raise FovealError(str(error)) from error

    @property
    def pixels(self) -> Pixels:
        return self.sight.pixels

    @property
    def depth(self) -> Array | None:
        return self.sight.depth

    def map(self, name: str) -> Array:
        return self.sight.map(name, self.parameters)
