"""What one frame of an incremental scene adds to another."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.overlays import fitted_shape, shrink

SIDE = 320
LEAST_EXPLAINED = 1 / 3


class Increment(NamedTuple):
    newest: int
    """The index of the new object's mask."""
    explained: float
    """The share of the changed pixels that lie in it."""

    @property
    def is_doubtful(self) -> bool:
        """Most likely the new object has no mask, or more than one thing has changed."""
        return self.explained < LEAST_EXPLAINED


def find_increment(
    frame: Pixels, masks: Sequence[Mask], other: Pixels, other_masks: Sequence[Mask] = ()
) -> Increment | None:
    """The object that `frame` has and `other` lacks, or None if it is the other way round.

    The fuller frame is the one whose most changed mask holds more of the change. Where neither holds much of it, it
    is the one with more edges there.
    """
    if not masks or frame.shape != other.shape:
        return None
    difference = cv2.absdiff(frame, other)
    small = cv2.blur(_small(difference).max(axis=2), (3, 3))
    if not small.any():
        return None
    changed = cv2.threshold(small, 0, 1, cv2.THRESH_OTSU)[1] > 0
    own, rival = (_most_changed(difference, changed, each) for each in (masks, other_masks))
    if own.is_doubtful and rival.is_doubtful:
        return own if _edges(frame, changed) > _edges(other, changed) else None
    return own if own.explained > rival.explained else None


def _most_changed(difference: Array, changed: Mask, masks: Sequence[Mask]) -> Increment:
    if not masks:
        return Increment(-1, 0)
    newest = int(np.argmax([sum(cv2.mean(difference, mask.view(np.uint8))) for mask in masks]))
    return Increment(newest, float(shrink(masks[newest].view(np.uint8), SIDE)[changed].mean()))


def _small(image: Array) -> Array:
    return cv2.resize(image, fitted_shape(image.shape, SIDE)[::-1], interpolation=cv2.INTER_AREA)


def _edges(image: Pixels, changed: Mask) -> float:
    gradient = cv2.morphologyEx(_small(image), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return float(gradient[changed].mean())
