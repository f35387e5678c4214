"""A saliency map against a binary mask, with the values that PySODMetrics gives.

All but weighted F follow from how often each grey level occurs on and off the mask, so the pixels are read once.
"""

from functools import cached_property
from itertools import product
from math import log, sqrt
from typing import NamedTuple

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask
from foveal.vision.windows import window_of

BETA_SQUARED = 0.3
EPSILON = float(np.spacing(1))
BLUR_REACH = 3
FAR = 100  # From this distance on, weighted F's weight is 2 to within 10⁻⁶.


class MaskScores(NamedTuple):
    """Each curve has 256 values, from the highest threshold to the lowest."""

    values: dict[str, float]
    precision: Array
    recall: Array
    f: Array
    e: Array


def f_measure(precision: Array, recall: Array) -> Array:
    return np.asarray((1 + BETA_SQUARED) * precision * recall / np.maximum(BETA_SQUARED * precision + recall, EPSILON))


def grid_f(ranks: Array, touched: Mask) -> dict[str, float]:
    """The better half of a grid's cells against the cells that the mask touches."""
    chosen = ranks < ranks.size // 2
    precision, recall = (chosen & touched).sum() / np.maximum([chosen.sum(), touched.sum()], 1)
    return {"grid_precision": precision, "grid_recall": recall, "grid_f": float(f_measure(precision, recall))}


class SalientMask:
    """A true mask, prepared once for any number of maps.

    >>> mask = np.zeros((40, 60), bool)
    >>> mask[10:20, 10:30] = True
    >>> round(SalientMask(mask).score(255 * mask.astype(np.uint8)).values["weighted_f"], 3)
    1.0
    """

    def __init__(self, mask: Mask) -> None:
        if mask.dtype != bool or mask.ndim != 2:
            raise ValueError(f"The mask must be a two-dimensional bool array, not {mask.dtype} of shape {mask.shape}.")
        self._mask = np.ascontiguousarray(mask).view(np.uint8)
        moments = cv2.moments(self._mask)
        self._area = moments["m00"]
        x, y = (round(moments[key] / (self._area or 1)) + 1 for key in ("m10", "m01"))
        quadrants = product((slice(y), slice(y, None)), (slice(x), slice(x, None)))
        self._quadrants = [quadrant for quadrant in quadrants if mask[quadrant].size]

    def score(self, grey: Array) -> MaskScores:
        """`grey` is an 8-bit map, which is stretched to run from 0 to 1 unless it is flat."""
        if grey.dtype != np.uint8 or grey.shape != self._mask.shape:
            raise ValueError(f"The map must be uint8 of shape {self._mask.shape}, not {grey.dtype} of {grey.shape}.")
        parts = [_histograms(grey[quadrant], self._mask[quadrant]) for quadrant in self._quadrants]
        on, off = counts = np.sum(parts, axis=0)
        levels = _stretched(on + off)
        # Rows are the 256 fixed thresholds, highest first, and then the adaptive one.
        adaptive = levels >= min(2 * levels @ (on + off) / grey.size, 1)
        chosen = np.vstack([(255 * levels).astype(int) >= np.arange(255, -1, -1)[:, None], adaptive])
        hits, false = counts @ chosen.T
        precision, recall = hits / np.maximum(hits + false, 1), hits / max(self._area, 1)
        f, e = f_measure(precision, recall), self._alignment(hits, false)
        values = {
            "max_f": f[:-1].max(),
            "adaptive_f": f[-1],
            "precision": precision[-1],
            "recall": recall[-1],
            "mask_mae": (on @ (1 - levels) + off @ levels) / grey.size,
            "s_measure": _structure(parts, levels),
            "max_e": e[:-1].max(),
            "mean_e": e[:-1].mean(),
            "adaptive_e": e[-1],
            "weighted_f": self._weighted_f(grey, levels, off) if self._area else 0.0,
        }
        return MaskScores(
            {key: float(each) for key, each in values.items()}, precision[:-1], recall[:-1], f[:-1], e[:-1]
        )

    def _alignment(self, hits: Array, false: Array) -> Array:
        """The E-measure (Fan et al. 2018) at each threshold."""
        size, area, chosen = self._mask.size, self._area, hits + false
        if area in (0, size):
            return np.asarray((chosen if area else size - chosen) / (size - 1 + EPSILON))
        total = np.zeros_like(hits)
        for predicted, true, count in ((1, 1, hits), (1, 0, false), (0, 1, area - hits), (0, 0, size - area - false)):
            one, other = predicted - chosen / size, true - area / size
            total += count * (1 + 2 * one * other / (one**2 + other**2 + EPSILON)) ** 2 / 4
        return total / (size - 1)

    def _weighted_f(self, grey: Array, levels: Array, off: Array) -> float:
        """Margolin et al. 2014, with β = 1."""
        box, rim, nearest = self._rim
        errors = cv2.LUT(grey[box], (1 - levels).astype(np.float32))
        errors.ravel()[rim] = errors.ravel()[nearest]
        side = 2 * BLUR_REACH + 1
        eased = cv2.min(errors, cv2.GaussianBlur(errors, (side, side), 5, borderType=cv2.BORDER_CONSTANT))
        recall = 1 - cv2.mean(eased, self._mask[box])[0]
        box, relief = self._relief
        false = 2 * off @ levels - np.vecdot(cv2.LUT(grey[box], levels.astype(np.float32)), relief).sum(dtype=float)
        precision = recall * self._area / (recall * self._area + false + EPSILON)
        return float(2 * precision * recall / (precision + recall + EPSILON))

    @cached_property
    def _relief(self) -> tuple[tuple[slice, slice], Array]:
        """How far the weight of each pixel off the mask falls short of 2."""
        outside = 1 - self._mask[box := window_of(self._mask, FAR)]
        distance = np.minimum(cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), 2 * FAR)
        # Its last bit depends on where the array lies in memory, but its square is a whole number.
        return box, cv2.exp(np.sqrt(np.rint(distance * distance)) * np.float32(log(0.5) / 5)) * outside

    @cached_property
    def _rim(self) -> tuple[tuple[slice, slice], Array, Array]:
        """The pixels off the mask that the blur reaches from it, and the nearest pixel on it for each."""
        inside = self._mask[box := window_of(self._mask, BLUR_REACH)]
        width, reach = inside.shape[1], BLUR_REACH + 1
        rim = np.flatnonzero(cv2.dilate(inside, np.ones((2 * BLUR_REACH + 1,) * 2, np.uint8)) > inside)
        padded, nearest, waiting = np.pad(inside, reach).view(bool), rim.copy(), np.arange(len(rim))
        places = (rim // width + reach) * padded.shape[1] + rim % width + reach
        # Among equally near pixels, SciPy's distance transform takes the leftmost and then the topmost.
        for dx, dy in sorted(product(range(-reach, reach + 1), repeat=2), key=lambda to: to[0] ** 2 + to[1] ** 2):
            found = padded.ravel()[places[waiting] + dy * padded.shape[1] + dx]
            nearest[waiting[found]] += dy * width + dx
            waiting = waiting[~found]
        return box, rim, nearest


def _histograms(grey: Array, mask: Array) -> Array:
    """Counts of each level on the mask and off it."""
    counts = cv2.calcHist([mask, grey], [0, 1], None, [2, 256], [0, 2, 0, 256])
    return np.asarray(counts[::-1], float)


def _stretched(counts: Array) -> Array:
    levels = np.arange(256) / 255
    low, high = levels[np.flatnonzero(counts)[[0, -1]]]
    return np.asarray(((levels - low) / (high - low)).clip(0, 1) if high > low else levels)


def _structure(quadrants: list[Array], levels: Array) -> float:
    """The S-measure (Fan et al. 2017), with α = 0.5."""
    on, off = counts = np.sum(quadrants, axis=0)
    if not (on.any() and off.any()):
        return float((on @ levels + off @ (1 - levels)) / counts.sum())
    objects = on.sum() * _evenness(on, levels) + off.sum() * _evenness(off, 1 - levels)
    regions = sum(part.sum() * _similarity(part, levels) for part in quadrants)
    return max(float((objects + regions) / (2 * counts.sum())), 0.0)


def _mean_and_variance(counts: Array, levels: Array) -> tuple[float, float]:
    mean = counts / counts.sum() @ levels
    return mean, counts @ (levels - mean) ** 2 / max(counts.sum() - 1, 1)


def _evenness(counts: Array, levels: Array) -> float:
    mean, variance = _mean_and_variance(counts, levels)
    return 2 * mean / (mean**2 + 1 + sqrt(variance) + EPSILON)


def _similarity(counts: Array, levels: Array) -> float:
    truths = np.array([1.0, 0.0])
    x, x_variance = _mean_and_variance(counts.sum(axis=0), levels)
    y, y_variance = _mean_and_variance(counts.sum(axis=1), truths)
    shared = 4 * x * y * ((truths - y) @ counts @ (levels - x)) / max(counts.sum() - 1, 1)
    total = (x**2 + y**2) * (x_variance + y_variance)
    return float(shared / (total + EPSILON) if shared else total == 0)
