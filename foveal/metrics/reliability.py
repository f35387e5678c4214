"""Whether an image has enough clicks for its map to be trusted."""

from math import nan

import numpy as np
import scipy

from foveal.metrics.statistics import pearson
from foveal.vision.arrays import Array
from foveal.vision.heatmaps import small_density

MAP_SIDE = 80


def split_t_test(points: Array, rng: np.random.Generator) -> float:
    """The smaller p of t-tests on x and on y between a random 3:7 split of the points (Seychell 2021, §7.3)."""
    smaller, larger = np.split(rng.permutation(points), [round(0.3 * len(points))])
    if len(smaller) < 2:
        return nan
    freedom = len(points) - 2
    variance = (len(smaller) * smaller.var(axis=0) + len(larger) * larger.var(axis=0)) / freedom
    error = np.sqrt(variance * (1 / len(smaller) + 1 / len(larger)))
    t = np.divide(np.abs(smaller.mean(axis=0) - larger.mean(axis=0)), error, out=np.zeros(2), where=error > 0)
    return float(2 * scipy.special.stdtr(freedom, -t.max()))


def split_half(points: Array, shape: tuple[int, int], *, clicks: int, sigma: float, rng: np.random.Generator) -> float:
    """Pearson's r between the maps of two halves of a random `clicks` of the points."""
    if not 2 <= clicks <= len(points):
        return nan
    halves = np.array_split(rng.permutation(points)[:clicks], 2)
    return pearson(*(small_density(half, shape, side=MAP_SIDE, sigma=sigma) for half in halves))
