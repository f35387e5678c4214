"""A predicted order of objects against the true one. Masks are listed with the most salient first."""

from collections.abc import Sequence
from math import isnan, nan

import cv2
import numpy as np

from foveal.metrics.clicks import spearman
from foveal.metrics.statistics import pearson
from foveal.vision.arrays import Array, Mask
from foveal.vision.ordering import DEFAULT_ALPHA, object_values, paint_ranks, without_overlaps

MATCHING_IOU = 0.5
SOR_RULES = {"sor_avg": "mean", "sor_max": "max", "sor_pow": "pow"}


def sor(true: Sequence[Mask], predicted: Array) -> float:
    """Siris et al. 2020, from an 8-bit rank map. Chance is about 0.5, and it is NaN without a match.

    >>> halves = [np.array([[True, False]]), np.array([[False, True]])]
    >>> sor(halves, np.array([[229, 255]], np.uint8))
    0.0
    """
    counts = [np.bincount(predicted[mask], minlength=256) for mask in true]
    matched = [each[1:].argmax() for each in counts if 2 * each[0] < each.sum()]
    return 1.0 if len(matched) == 1 else _rescaled_spearman(np.array(matched))


def sor_by(rule: str, true: Sequence[Mask], predicted: Array, *, alpha: float = DEFAULT_ALPHA) -> float:
    """SOR with every true object valued by the map's "mean", "max" or "pow". NaN where ρ is undefined."""
    return _rescaled_spearman(object_values(predicted, true, rule=rule, alpha=alpha))


def _rescaled_spearman(values: Array) -> float:
    return (spearman(values, -np.arange(len(values))) + 1) / 2 if len(values) > 1 else nan


def match_objects(true: Sequence[Mask], predicted: Sequence[Mask]) -> Array:
    """For each true object the index of its prediction, or −1. Pairs form from the highest IoU down, one to one."""
    overlaps = np.array([[np.count_nonzero(one & other) for other in predicted] for one in true], float)
    areas = np.add.outer(*([np.count_nonzero(mask) for mask in masks] for masks in (true, predicted)))
    overlaps = overlaps.reshape(areas.shape)
    return match_by_iou(overlaps / np.maximum(areas - overlaps, 1))


def match_by_iou(ious: Array) -> Array:
    """For each row the column that it is paired with, or −1."""
    ious, matches = ious.copy(), np.full(len(ious), -1)
    while ious.max(initial=0) >= MATCHING_IOU:
        row, column = np.unravel_index(ious.argmax(), ious.shape)
        matches[row], ious[row], ious[:, column] = column, 0, 0
    return matches


def sa_sor(matches: Array, predictions: int) -> float:
    """Liu et al. 2021, from `match_objects` and the number of predicted objects. NaN with one true object.

    >>> sa_sor(np.array([0, 1, 2]), 3)
    1.0
    """
    if len(matches) < 2:
        return nan
    r = pearson(np.arange(len(matches), 0, -1), np.where(matches < 0, 0, predictions - matches))
    return 0.0 if isnan(r) else r


def ras(matches: Array) -> float:
    """The share of true objects that are matched and hold the same position in both orders.

    >>> ras(np.array([0, 2, 1, -1]))
    0.25
    """
    return float(np.mean(matches == np.arange(len(matches)))) if len(matches) else nan


def rank_mae(true: Array, predicted: Array) -> float:
    """Between two 8-bit rank maps."""
    return cv2.norm(true, predicted, cv2.NORM_L1) / (255 * true.size)


def binary_mae(true: Array, predicted: Array) -> float:
    return float(np.count_nonzero((true > 0) != (predicted > 0)) / true.size)


def object_rank_scores(
    true: Sequence[Mask], predicted: Sequence[Mask], *, rank_map: Array | None = None
) -> dict[str, float]:
    """Every measure of this module. `rank_map` is the prediction's own, where it came as one."""
    truth = paint_ranks(true, true[0].shape)
    painted = paint_ranks(predicted, truth.shape) if rank_map is None else rank_map
    matches, visible = match_objects(true, predicted), without_overlaps(true)
    return {
        "sor": sor(visible, painted),
        **{key: sor_by(rule, visible, painted) for key, rule in SOR_RULES.items()},
        "sa_sor": sa_sor(matches, len(predicted)),
        "ras": ras(matches),
        "mae": rank_mae(truth, painted),
        "mae_binary": binary_mae(truth, painted),
    }
