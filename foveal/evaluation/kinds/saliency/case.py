"""What saliency methods take and give."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from foveal.datasets.files import read_depth, read_pixels
from foveal.datasets.models import Image
from foveal.evaluation.kind import image_rng
from foveal.platform.errors import FovealError
from foveal.vision import Grid, itti, rank_cells, tiers
from foveal.vision.arrays import Array, Pixels
from foveal.vision.density import cell_density


@dataclass(frozen=True)
class CellScores:
    """A grid × grid array of scores, the named terms that add up to it, and what breaks its ties."""

    scores: Array
    terms: dict[str, Array] = field(default_factory=dict)
    ties: Array | None = None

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
    """One image with one grid and seed. Whatever a method reads is worked out once for all methods."""

    def __init__(self, image: Image, points: Array, people: Array, *, grid: int, seed: int, sigma: float) -> None:
        self.image, self.points, self.people, self.seed, self.sigma = image, points, people, seed, sigma
        try:
            self.grid = Grid(image.shape, grid)
        except ValueError as error:
            raise FovealError(str(error)) from error

    def rng(self) -> np.random.Generator:
        return image_rng(self.image, self.seed)

    @cached_property
    def pixels(self) -> Pixels:
        return read_pixels(self.image)

    @cached_property
    def depth(self) -> Array | None:
        return read_depth(self.image)

    @cached_property
    def itti(self) -> Array:
        return itti(self.pixels)

    @cached_property
    def clicks(self) -> CellScores:
        return click_scores(self.points, self.grid, self.sigma)

    @cached_property
    def halves(self) -> tuple[CellScores, CellScores] | None:
        """The clicks of two random halves of the participants, if there are at least two."""
        count = self.people.max(initial=-1) + 1
        if count < 2:
            return None
        in_first = (self.rng().permutation(count) < count // 2)[self.people]
        first, second = (click_scores(self.points[half], self.grid, self.sigma) for half in (in_first, ~in_first))
        return first, second
