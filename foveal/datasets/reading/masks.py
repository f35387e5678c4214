"""The objects in a mask image: one in a black-and-white file, and otherwise one for each value or colour."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from foveal.datasets.reading.images import open_upright
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array, Mask

MAX_OBJECTS = 1000
PALETTE_VOID = 255


def decode_values(content: bytes) -> Array:
    """A number per pixel, with 0 for the background: what is black or transparent."""
    picture = open_upright(content)
    if picture.mode.startswith("I"):
        return np.asarray(picture)
    values, is_grey = _values(picture)
    # Smoothing and JPEG leave many values in thin lines along the edges. Those are no objects.
    if picture.format == "JPEG" or (values.max() > 127 and _has_soft_edges(values)):
        if not is_grey:
            raise FovealError("Its colours blend into each other, so it is not a mask with one colour per object.")
        return np.asarray(values > max(values.max() // 2, 32))
    return values


def split_objects(values: Array) -> Iterator[Mask]:
    found = np.unique(values[values > 0])
    if len(found) > MAX_OBJECTS:
        raise FovealError(f"It has {len(found):,} values, but a mask can hold at most {MAX_OBJECTS:,} objects.")
    return (values == value for value in found)


def _values(picture: Image.Image) -> tuple[Array, bool]:
    if picture.mode in ("1", "L") and not picture.has_transparency_data:
        return np.asarray(picture.convert("L")), True
    red, green, blue, alpha = (np.asarray(band) for band in picture.convert("RGBA").split())
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
    values = red if is_grey else red.astype(np.int32) << 16 | green.astype(np.int32) << 8 | blue
    if alpha.min() < 255:
        shown = values[alpha > 127]
        if not shown.size or shown.min() == shown.max():
            return alpha, True
        values = np.where(alpha > 127, values, 0)
    if picture.mode == "P" and not is_grey and (indices := np.asarray(picture))[indices < PALETTE_VOID].any():
        values = np.where(indices == PALETTE_VOID, 0, values)  # As in PASCAL VOC, where it outlines the objects.
    return values, is_grey


def _has_soft_edges(values: Array) -> bool:
    """Whether most of the values never fill a 2 × 2 square."""
    corner = values[:-1, :-1]
    flat = (corner == values[1:, :-1]) & (corner == values[:-1, 1:]) & (corner == values[1:, 1:])
    lit = values > 0
    present = len(np.unique(values[lit]))
    if present <= 1:
        return False
    between = lit[:-1, :-1] & (corner < values.max())
    return 2 * len(np.unique(corner[flat & lit[:-1, :-1]])) < present or 10 * (flat & between).sum() < between.sum()
