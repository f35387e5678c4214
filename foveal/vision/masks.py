"""Masks in COCO's compressed run-length encoding, which is how Foveal stores them."""

import numpy as np
from pycocotools import mask as coco

from foveal.vision.arrays import Mask


def encode_mask(mask: Mask) -> str:
    counts: bytes = coco.encode(np.asfortranarray(mask, dtype=np.uint8))["counts"]
    return counts.decode()


def decode_mask(counts: str, shape: tuple[int, int]) -> Mask:
    return np.asarray(coco.decode({"size": list(shape), "counts": counts.encode()})).view(bool)


def measure_mask(counts: str, shape: tuple[int, int]) -> tuple[int, list[int]]:
    """The area, and the box as x, y, width and height."""
    encoded = {"size": list(shape), "counts": counts.encode()}
    return int(coco.area(encoded)), [int(value) for value in coco.toBbox(encoded)]
