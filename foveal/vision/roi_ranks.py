"""Scoring an image's candidate regions, and turning scores into ranks from 1 to 4, after Villata (2026)."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.windows import window_of

MID_GREY = 128
TOP_RANK = 4
LEAST_EVIDENCE = 1e-4


class HeatScore(NamedTuple):
    score: float
    mean: float
    nonzero_share: float


def isolated_view(image: Pixels, mask: Mask) -> Pixels:
    """The mask's box, mid grey outside the mask."""
    box = window_of(mask)
    return np.where(mask[box][..., None], image[box], np.uint8(MID_GREY))


def view_cosines(embed: Callable[[Sequence[Pixels]], Array], image: Pixels, masks: Iterable[Mask]) -> Array:
    """Between each mask's isolated view and the whole image. `embed` gives rows of unit length."""
    rows = embed([image, *(isolated_view(image, mask) for mask in masks)])
    return np.asarray(rows[1:] @ rows[0])


def size_compensated(cosines: Array, area_shares: Array, *, beta: float = 0.08) -> Array:
    """A large region resembles the whole image whatever it shows, so small ones get a bonus."""
    return np.asarray(cosines - beta * np.log(area_shares + 1e-6))


def heat_score(heatmap: Pixels, mask: Mask) -> HeatScore:
    """The mean of the mask's values at or above their 0.9 quantile, with the 8-bit map read as 0 to 1."""
    levels = heatmap[mask]
    top = levels[levels >= np.quantile(levels, 0.9)]
    return HeatScore(float(top.mean()) / 255, float(levels.mean()) / 255, float(np.mean(levels > 0)))


def centre_nearness(mask: Mask) -> float:
    """1 if the centroid is at the image's centre, and 0 if it is in a corner.

    >>> centre_nearness(np.ones((3, 4), bool))
    1.0
    """
    # Decoded masks lie column by column, and transposing changes no distance.
    pixels = np.ascontiguousarray(mask.T).view(np.uint8)
    profiles = (cv2.reduce(pixels, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() for axis in (0, 1))
    offsets = [each @ (np.arange(len(each)) + 0.5) / each.sum() - len(each) / 2 for each in profiles]
    return float(1 - np.hypot(*offsets) / (np.hypot(*mask.shape) / 2))


def click_share(mask: Mask, points: Array) -> float:
    """The share of the n × 2 points (x, y) that lie in the mask."""
    x, y = np.clip(points.astype(int), 0, np.array(mask.shape[::-1]) - 1).T
    return float(mask[y, x].mean())


def percentile_thresholds(scores: Array, percentiles: Sequence[float], *, sparse: bool = False) -> Array:
    """Along the last axis. For `sparse` scores, many of which are 0, they rise strictly from 10⁻⁴, so 0 is rank 1.

    >>> percentile_thresholds(np.array([0, 0, 0, 1.0]), (10, 45, 90), sparse=True).round(4).tolist()
    [0.0001, 0.0002, 0.7]
    """
    thresholds = np.percentile(scores, percentiles, axis=-1)
    if sparse:
        for index in range(len(thresholds)):
            thresholds[index] = np.maximum(thresholds[index], (thresholds[index - 1] if index else 0) + LEAST_EVIDENCE)
    return np.asarray(thresholds.T)


def best_candidates(scores: Array, images: Array, *, sparse: bool = False) -> Mask:
    """Which candidates score highest in their image, `images` giving each one's number. A sparse 0 is never best."""
    highest = np.full(images.max(initial=-1) + 1, -np.inf)
    np.maximum.at(highest, images, scores)
    return np.asarray((scores == highest[images]) & ((scores > 0) | (not sparse)))


def ranks_from_scores(scores: Array, thresholds: Array, best: Mask) -> Array:
    """1 plus the number of thresholds (three, or three per candidate) at or below each score. The best get 4.

    >>> ranks_from_scores(np.array([0.1, 0.2, 0.6]), np.array([0.2, 0.5, 0.9]), np.array([False, False, True]))
    array([1, 2, 4])
    """
    return np.where(best, TOP_RANK, 1 + (thresholds <= scores[:, None]).sum(1))
