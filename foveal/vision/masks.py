"""Masks in COCO's compressed run-length encoding, which is how Foveal stores them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools import mask as coco

from foveal.vision.arrays import Array, Mask


def encode_mask(mask: Mask) -> str:
    counts: bytes = coco.encode(np.asfortranarray(mask, dtype=np.uint8))["counts"]
    return counts.decode()


def decode_mask(counts: str, shape: tuple[int, int]) -> Mask:
    return np.asarray(coco.decode(_sized(counts, shape))).view(bool)


def measure_mask(counts: str, shape: tuple[int, int]) -> tuple[int, list[int]]:
    """The area, and the box as x, y, width and height."""
    encoded = _sized(counts, shape)
    return int(coco.area(encoded)), [int(value) for value in coco.toBbox(encoded)]


def mask_area(counts: str, shape: tuple[int, int]) -> int:
    return int(coco.area(_sized(counts, shape)))


def overlaps(ones: Sequence[str], others: Sequence[str], shape: tuple[int, int]) -> Array:
    """The IoU of each mask of one list with each of the other."""
    found = coco.iou(*([_sized(each, shape) for each in side] for side in (ones, others)), [0] * len(others))
    return np.reshape(found, (len(ones), len(others)))


def merge_masks(masks: Sequence[str], shape: tuple[int, int], *, intersect: bool = False) -> str:
    return str(coco.merge([_sized(each, shape) for each in masks], intersect)["counts"].decode())


def _sized(counts: str, shape: tuple[int, int]) -> dict[str, Any]:
    return {"size": list(shape), "counts": counts.encode()}
