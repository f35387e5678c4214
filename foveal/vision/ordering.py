"""Putting an image's objects in order of saliency. An order lists indices of masks, the most salient first."""

from collections.abc import Sequence

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask

RANK_LEVELS = (255, 229, 204, 178, 153)
DEFAULT_ALPHA = 0.3
REDUCTIONS = {"best": np.min, "worst": np.max, "mean": np.mean}


def order_by(values: Array, ties: Array | None = None) -> list[int]:
    """Highest first. Equal values go by `ties`, highest first, and then keep their order.

    >>> order_by(np.array([1, 5, 5]), ties=np.array([0, 1, 2]))
    [2, 1, 0]
    """
    keys = [values] if ties is None else [ties, values]
    return list(np.lexsort([-key.astype(float) for key in keys]).tolist())


def cell_ranks_of(
    ranks: Array, coverages: Sequence[Array], *, threshold: float = 0.9, reduction: str = "best"
) -> Array:
    """SaRa's grid-to-mask rule: the reduced rank of the cells that each object covers by `threshold`. Lower is better.

    An object that covers no cell so far takes its most-covered one. A threshold of 0 takes the cells that it touches.
    """
    chosen = ((coverage >= threshold) & (coverage > 0) for coverage in coverages)
    return np.array(
        [
            REDUCTIONS[reduction](ranks[cells]) if cells.any() else ranks.flat[coverage.argmax()]  # type: ignore[operator]
            for cells, coverage in zip(chosen, coverages, strict=True)
        ],
        float,
    )


def object_values(field: Array, masks: Sequence[Mask], *, rule: str = "mean", alpha: float = DEFAULT_ALPHA) -> Array:
    """Each mask's "mean" or "max" of the map, or with "pow" its sum over area^alpha. An empty mask has 0."""
    if rule not in ("mean", "max", "pow"):
        raise ValueError(f"The rule must be mean, max or pow, not {rule!r}.")
    inside, power = (field[mask] for mask in masks), alpha if rule == "pow" else 1
    return np.array(
        [
            each.max(initial=0) if rule == "max" else each.sum(dtype=float) / max(each.size, 1) ** power
            for each in inside
        ],
        float,
    )


def without_overlaps(masks: Sequence[Mask]) -> list[Mask]:
    """Where masks overlap, the smallest keeps the pixel."""
    kept = list(masks)
    taken = np.zeros_like(masks[0]) if kept else np.zeros(0, bool)
    for index in np.argsort([np.count_nonzero(mask) for mask in masks], kind="stable"):
        kept[index], taken = masks[index] > taken, masks[index] | taken
    return kept


def clicks_per_object(points: Array, masks: Sequence[Mask]) -> Array:
    """Where masks overlap, the smallest takes the click."""
    x, y = np.floor(points).astype(int).T
    return np.array([np.count_nonzero(mask[y, x]) for mask in without_overlaps(masks)], int)


def paint_ranks(masks: Sequence[Mask], shape: tuple[int, ...]) -> Array:
    """The rank map of the first five masks. Where they overlap, the smallest shows."""
    painted = np.zeros(shape[:2], np.uint8)
    for mask, level in zip(without_overlaps(masks[: len(RANK_LEVELS)]), RANK_LEVELS, strict=False):
        painted += mask * np.uint8(level)
    return painted


def rank_levels(rank_map: Array) -> list[int]:
    """The levels above 0 that occur in an 8-bit rank map, brightest first. Each is one object."""
    counts = cv2.calcHist([rank_map], [0], None, [256], [0, 256]).ravel()
    return [level for level in range(255, 0, -1) if counts[level]]


def salient_region(field: Array, *, share: float = 0.5) -> Mask:
    """The region of interest: the most salient pixels that together hold `share` of the map.

    >>> salient_region(np.array([[1.0, 6.0, 3.0]]), share=0.8).tolist()
    [[False, True, True]]
    """
    descending = np.sort(field, axis=None)[::-1]
    held = np.cumsum(descending, dtype=float)
    return np.asarray((field >= descending[np.searchsorted(held, share * held[-1])]) & (field > 0))
