"""Click density: points blurred by a Gaussian."""

import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.grid import Grid

DEFAULT_SIGMA = 0.025


def density(points: Array, shape: tuple[int, ...], *, sigma: float = DEFAULT_SIGMA, dtype: type = float) -> Array:
    """Blur n × 2 (x, y) points into a map that sums to 1. `sigma` is a share of the longer side.

    >>> field = density(np.array([[30.0, 10.0]]), (40, 60))
    >>> divmod(int(field.argmax()), 60)
    (10, 30)
    """
    down, counts, across = _factors(points, shape, sigma)
    left = down @ counts
    total = left.sum(axis=0) @ across.sum(axis=0)
    if dtype is np.float32:
        # As in `_factors`, keep products clear of the subnormal range.
        left, across = (np.where(each < 1e-15, 0, each).astype(dtype) for each in (left, across))
    field = left @ across.T
    field /= float(total or 1)
    return np.asarray(field)


def cell_density(points: Array, grid: Grid, *, sigma: float = DEFAULT_SIGMA) -> Array:
    """The mean of `density` in each cell, without drawing the map."""
    down, counts, across = _factors(points, (grid.height, grid.width), sigma)
    mass = np.add.reduceat(down, grid.row_edges[:-1]) @ counts @ np.add.reduceat(across, grid.column_edges[:-1]).T
    return np.asarray(mass / (mass.sum() or 1) / grid.areas)


def _factors(points: Array, shape: tuple[int, ...], sigma: float) -> tuple[Array, Array, Array]:
    """The blur is separable, so it is a product of three matrices over only the rows and columns in use."""
    x, y = np.floor(points).astype(int).reshape(-1, 2).T
    rows, row_of = np.unique(y, return_inverse=True)
    columns, column_of = np.unique(x, return_inverse=True)
    counts = np.bincount(row_of * len(columns) + column_of, minlength=len(rows) * len(columns))
    longer = max(shape[:2])
    bell = np.exp(-0.5 * (np.arange(longer) / (sigma * longer)) ** 2)
    bell[bell < 1e-100] = 0  # Products of smaller values are subnormal, which is slow.

    def spread(length: int, centres: Array) -> Array:
        return np.asarray(bell[np.abs(np.subtract.outer(np.arange(length), centres))])

    return spread(shape[0], rows), counts.reshape(len(rows), len(columns)).astype(float), spread(shape[1], columns)
