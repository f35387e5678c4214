"""SaRa, the saliency ranking of grid cells (Seychell 2021, chapter 5)."""

from dataclasses import dataclass

import cv2
import numpy as np

from foveal.vision.arrays import Array, Pixels, require_rgb, require_same_size
from foveal.vision.depth import nearness
from foveal.vision.grid import Grid, rank_cells, tiers
from foveal.vision.itti import itti

DEPTH_RANGE = 4.628
CENTRE_WIDTH = 10 / 9  # Full width at half maximum, in grid widths.


@dataclass(frozen=True)
class SaraRanking:
    """The weighted terms of each cell's score, as grid × grid arrays."""

    entropy: Array
    centre: Array
    depth: Array

    @property
    def scores(self) -> Array:
        return np.asarray(self.entropy + self.centre + self.depth)

    @property
    def ranks(self) -> Array:
        """0 is the most salient cell."""
        return rank_cells(self.scores)

    @property
    def tiers(self) -> Array:
        return tiers(self.ranks)


def sara(
    image: Pixels,
    depth: Array | None = None,
    grid: int = 9,
    *,
    saliency: Array | None = None,
    entropy_weight: float = 1.0,
    centre_weight: float = 1.0,
    depth_weight: float = 1.0,
) -> SaraRanking:
    """Rank cells by the entropy of a saliency map, plus a centre bias, plus nearness where depth is given.

    `saliency` is any map with values from 0 to 255, Itti's by default. `depth` is either `uint8` with near
    bright, or distances of another type with 0 for holes.

    >>> int(sara(np.zeros((90, 90, 3), np.uint8)).ranks[4, 4])
    0
    """
    require_rgb(image)
    cells = Grid(image.shape, grid)
    field = itti(image) if saliency is None else saliency
    require_same_size("saliency map", field, image)
    near = np.zeros((grid, grid))
    if depth is not None:
        require_same_size("depth map", depth, image)
        near = _near_share(depth, cells)
    return SaraRanking(
        entropy=entropy_weight * _entropy(cv2.convertScaleAbs(field), cells),
        centre=centre_weight * centre_bias(grid),
        depth=depth_weight * DEPTH_RANGE * near,
    )


def centre_bias(grid: int) -> Array:
    """A Gaussian that is 1 at the centre of a 9 × 9 grid and 0.412 in its corners.

    >>> round(float(centre_bias(9)[0, 0]), 3)
    0.412
    """
    squares = (np.arange(grid) - (grid - 1) / 2) ** 2
    return np.asarray(np.exp(-4 * np.log(2) * np.add.outer(squares, squares) / (CENTRE_WIDTH * grid) ** 2))


def _entropy(grey: Array, cells: Grid) -> Array:
    counts = np.array([cv2.calcHist([cell], [0], None, [256], [0, 256]).ravel() for cell in cells.cells(grey)], float)
    shares = counts / counts.sum(axis=1, keepdims=True)
    bits = -np.log2(shares, out=np.zeros_like(shares), where=shares > 0)
    return np.asarray((shares * bits).sum(axis=1).reshape(cells.areas.shape) + 0.0)


def _near_share(depth: Array, cells: Grid) -> Array:
    values, valid = nearness(depth)
    known = values if valid.all() else values[valid]
    if not known.size:
        return np.zeros(cells.areas.shape)
    midpoint = (float(known.min()) + float(known.max())) / 2
    near, measured = cells.coverage(valid & (values > midpoint)), cells.coverage(valid)
    return np.asarray(np.divide(near, measured, out=np.zeros_like(near), where=measured > 0))
