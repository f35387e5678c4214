"""The k × k grid over an image, and the ranks and tiers of its cells."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from foveal.vision.arrays import Array, Mask

TIER_COUNT = 4


class Grid:
    """Pixel (x, y) of a w × h image lies in column ⌊xk/w⌋ and row ⌊yk/h⌋.

    >>> Grid((4, 10), 3).column_edges.tolist()
    [0, 4, 7, 10]
    """

    def __init__(self, shape: tuple[int, ...], size: int) -> None:
        self.height, self.width = shape[:2]
        if not 1 <= size <= min(self.height, self.width):
            raise ValueError(f"A {size} × {size} grid does not fit an image of {self.width} × {self.height} pixels.")
        self.size = size
        steps = np.arange(size + 1)
        self.row_edges = -(-steps * self.height // size)
        self.column_edges = -(-steps * self.width // size)
        self.areas = np.outer(np.diff(self.row_edges), np.diff(self.column_edges))

    def cells(self, field: Array) -> Iterator[Array]:
        """Views of the field's cells, row by row."""
        spans = product(pairwise(self.row_edges.tolist()), pairwise(self.column_edges.tolist()))
        return (field[top:bottom, left:right] for (top, bottom), (left, right) in spans)

    def means(self, field: Array) -> Array:
        bands = np.stack([field[top:bottom].sum(axis=0, dtype=float) for top, bottom in pairwise(self.row_edges)])
        return np.asarray(np.add.reduceat(bands, self.column_edges[:-1], axis=1) / self.areas)

    def coverage(self, mask: Mask) -> Array:
        """The share of each cell that the mask covers."""
        return np.asarray(
            np.reshape([np.count_nonzero(cell) for cell in self.cells(mask)], self.areas.shape) / self.areas
        )

    def paint(self, values: Array) -> Array:
        """A map in which each pixel has its cell's value."""
        return values.repeat(np.diff(self.column_edges), axis=1).repeat(np.diff(self.row_edges), axis=0)

    def count(self, points: Array) -> Array:
        """How many of the n × 2 (x, y) points fall in each cell."""
        x, y = np.floor(points).astype(int).T
        if ((x < 0) | (x >= self.width) | (y < 0) | (y >= self.height)).any():
            raise ValueError(f"A point lies outside the image of {self.width} × {self.height} pixels.")
        cells = y * self.size // self.height * self.size + x * self.size // self.width
        return np.bincount(cells, minlength=self.size**2).reshape(self.size, self.size)


def rank_cells(scores: Array, *, ties: Array | None = None) -> Array:
    """Rank 0 for the highest score. Equal scores go by `ties`, highest first, and then in reading order.

    >>> rank_cells(np.array([[1, 5], [5, 0]]), ties=np.array([[0, 1], [2, 0]])).tolist()
    [[2, 1], [0, 3]]
    """
    keys = [scores] if ties is None else [ties, scores]
    order = np.lexsort([-key.ravel().astype(float) for key in keys])
    return np.argsort(order).reshape(scores.shape)


def tiers(ranks: Array) -> Array:
    """Tier 0 (red) to 3 (green): a quarter of the cells each, the last also taking the remainder."""
    return np.asarray(np.minimum(ranks // max(ranks.size // TIER_COUNT, 1), TIER_COUNT - 1))
