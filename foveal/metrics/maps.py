"""A saliency map against clicks or fixations, as the MIT/Tübingen benchmark defines the measures.

Points are n × 2 arrays of (x, y). A map may have any scale; one with negative values is shifted to start at 0.
"""

from functools import cached_property
from math import log, nan, sqrt

import cv2
import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.density import DEFAULT_SIGMA, density
from foveal.vision.overlays import fitted_shape

EPSILON = 2.2204e-16


class Distribution:
    """A map scaled to sum to 1. A map of zeros is uniform."""

    def __init__(self, field: Array) -> None:
        self.field = np.ascontiguousarray(field, np.float32)
        low, high, *_ = cv2.minMaxLoc(self.field)
        if not np.isfinite(total := _total(self.field)):
            raise ValueError("The map holds values that are not finite.")
        self.is_flat, shift = low == high, min(low, 0)
        if self.is_flat:
            self.shares = np.full_like(self.field, 1 / field.size)
        else:
            self.shares = (self.field - shift if shift else self.field) * np.float32(1 / (total - shift * field.size))

    @cached_property
    def centred(self) -> Array:
        return np.asarray(self.shares - np.float32(1 / self.shares.size))

    @cached_property
    def norm(self) -> float:
        return 0.0 if self.is_flat else cv2.norm(self.centred)

    @cached_property
    def mean_log(self) -> float:
        """The expected log of its own shares, which is minus its entropy."""
        return self.expect_log(self)

    def expect_log(self, other: "Distribution") -> float:
        return _dot(self.shares, cv2.log(other.shares + np.float32(EPSILON)))


class Fixations:
    """One image's points, prepared once for any number of maps.

    `others` are the other images' points, scaled to this image. `sigma` is a share of the longer side.

    >>> points = np.array([[10.0, 10.0], [12.0, 11.0]])
    >>> round(Fixations(points, (40, 60)).score(density(points, (40, 60)))["cc"], 3)
    1.0
    """

    def __init__(
        self, points: Array, shape: tuple[int, int], *, others: Array | None = None, sigma: float = DEFAULT_SIGMA
    ) -> None:
        if not len(points):
            raise ValueError("There are no points to score against.")
        self.points, self.shape, self.sigma = points, shape, sigma
        self.others = others if others is not None and len(others) else None
        self._pixels, self._counts = np.unique(_pixels_of(points, shape), return_counts=True)
        self._weights = self._counts / len(points)

    @cached_property
    def density(self) -> Distribution:
        return Distribution(density(self.points, self.shape, sigma=self.sigma, dtype=np.float32))

    @cached_property
    def baseline(self) -> Array | None:
        """The other images' density, in shares per pixel, at each clicked pixel."""
        if self.others is None:
            return None
        y, x = np.divmod(self._pixels, self.shape[1])
        return prior_at(np.column_stack([x, y]), self.others, self.shape, sigma=self.sigma)

    def score(self, field: Array) -> dict[str, float]:
        """`auc`, `sauc`, `nss`, `cc`, `sim`, `kl` and `info_gain`. Without `others`, two of them are NaN."""
        if field.shape != self.shape:
            raise ValueError(f"The map has shape {field.shape}, but the image is {self.shape}.")
        predicted, truth = Distribution(field), self.density
        at_clicks = predicted.centred.ravel()[self._pixels]
        return {
            "auc": self._judd(predicted.field),
            "sauc": self._shuffled(predicted.field),
            "nss": float(self._weights @ at_clicks) * sqrt(field.size) / predicted.norm if predicted.norm else 0.0,
            "cc": _dot(predicted.centred, truth.centred) / spread if (spread := predicted.norm * truth.norm) else 0.0,
            "sim": _total(cv2.min(predicted.shares, truth.shares)),
            "kl": max(truth.mean_log - truth.expect_log(predicted), 0.0),
            "info_gain": self._gain(predicted.shares.ravel()[self._pixels]),
        }

    def worst(self) -> dict[str, float]:
        """Values that no map can fall below (or, for `kl`, rise above)."""
        nss = -sqrt(max(self.shape[0] * self.shape[1] * float(self._weights @ self._weights) - 1, 0))
        shuffled = {"sauc": nan if self.others is None else 0.0, "info_gain": self._gain(np.zeros(len(self._pixels)))}
        return {"auc": 0.0, "nss": nss, "cc": -1.0, "sim": 0.0, "kl": -log(EPSILON), **shuffled}

    def _judd(self, field: Array) -> float:
        """The benchmark breaks ties with noise. This is the exact mean over all such noise."""
        levels, level_of, clicked = np.unique(field.ravel()[self._pixels], return_inverse=True, return_counts=True)
        if not (unclicked := field.size - len(self._pixels)):
            return nan
        ordered = np.sort(field, axis=None)
        first, last = (np.searchsorted(ordered, levels, side) for side in ("left", "right"))
        above = field.size - last - (len(self._pixels) - np.cumsum(clicked))
        # A level's clicked pixels divide its unclicked ones evenly. Thresholds run from the highest down.
        level = np.repeat(np.arange(len(levels)), clicked)
        place = np.cumsum(clicked)[level] - np.arange(len(level))
        false = (above[level] + (last - first - clicked)[level] * place / (clicked[level] + 1))[::-1] / unclicked
        hits = (np.bincount(level_of, self._weights) / clicked)[level][::-1]
        return float(1 - hits @ (false + np.append(0, false[:-1])) / 2)

    @cached_property
    def _other_pixels(self) -> Array | None:
        return None if self.others is None else _pixels_of(self.others, self.shape)

    def _shuffled(self, field: Array) -> float:
        if self._other_pixels is None:
            return nan
        negatives, positives = np.sort(field.ravel()[self._other_pixels]), field.ravel()[self._pixels]
        beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
        return float(self._weights @ beaten / (2 * len(negatives)))

    def _gain(self, shares: Array) -> float:
        if self.baseline is None:
            return nan
        return float(self._weights @ np.log((shares.astype(float) + EPSILON) / self.baseline) / log(2))


PRIOR_SIDE = 256
PRIOR_UNIFORM = 0.01


def prior_at(points: Array, others: Array, shape: tuple[int, int], *, sigma: float = DEFAULT_SIGMA) -> Array:
    """The density of `others` at the points, as shares per pixel. A uniform part keeps it above 0."""
    height, width = fitted_shape(shape, PRIOR_SIDE)
    scale = (width / shape[1], height / shape[0])
    coarse = density((np.floor(others) + 0.5) * scale, (height, width), sigma=sigma)
    relative = coarse.ravel()[_pixels_of((np.floor(points) + 0.5) * scale, (height, width))] * coarse.size
    return np.asarray(((1 - PRIOR_UNIFORM) * relative + PRIOR_UNIFORM) / (shape[0] * shape[1]))


def _pixels_of(points: Array, shape: tuple[int, int]) -> Array:
    x, y = np.floor(points).astype(int).T
    if ((x < 0) | (x >= shape[1]) | (y < 0) | (y >= shape[0])).any():
        raise ValueError(f"A point lies outside the image of {shape[1]} × {shape[0]} pixels.")
    return np.asarray(y * shape[1] + x)


def _total(field: Array) -> float:
    """OpenCV's sum is faster, but its last digit depends on where the array lies in memory."""
    return float(field.sum(axis=1).sum(dtype=float))


def _dot(one: Array, other: Array) -> float:
    """Row by row, since one float32 sum over a whole image loses digits."""
    return float(np.vecdot(one, other).sum(dtype=float))
