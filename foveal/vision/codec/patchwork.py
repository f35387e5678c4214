"""Villata's scheme: the region of interest, patches of the rest, and a caption."""

from functools import cache
from math import ceil, sqrt

import cv2
import numpy as np

from foveal.vision.arrays import Mask, Pixels, require_rgb, require_same_size
from foveal.vision.codec import av1
from foveal.vision.codec.container import (
    Frame,
    Scheme,
    pack_mask,
    require_encodable,
    require_within,
    unpack_mask,
)
from foveal.vision.codec.search import last_fitting
from foveal.vision.patches import MAX_PATCHES, Patches
from foveal.vision.windows import window_of

POSITION = np.dtype(">u2")


class PatchEncoder:
    """Encodes the region once, for any number of choices of patches."""

    def __init__(self, image: Pixels, roi: Mask, *, quality: int = av1.QUALITY, speed: int = av1.SPEED) -> None:
        require_rgb(image)
        require_same_size("mask", roi, image)
        require_encodable(image.shape)
        self.image, self.roi, self.quality, self.speed = image, np.asarray(roi, bool), quality, speed
        self.mask = pack_mask(self.roi)
        self.crop = compress_region(image, self.roi, quality, speed) if self.roi.any() else b""

    def encode(self, patches: Patches, caption: str = "", *, max_bytes: int | None = None) -> bytes:
        """To stay within `max_bytes`, the patches chosen last are left out."""
        pack = cache(lambda count: self._pack(Patches(patches.centres[:count], patches.side), caption))
        count = len(patches.centres)
        if max_bytes is not None:
            count = last_fitting(pack, max_bytes, 0, count, count)
        return require_within(pack(count), max_bytes)

    def _pack(self, patches: Patches, caption: str) -> bytes:
        grid = np.zeros(_grid_shape(patches), np.uint8)
        for cell, window in zip(_cells(patches), patches.windows(), strict=True):
            grid[cell] = self.image[window]
        positions = np.array([patches.side, *patches.centres.ravel()], POSITION).tobytes()
        tiles = av1.bare(av1.write_avif(grid, self.quality, speed=self.speed)) if grid.size else b""
        text = caption.encode(errors="replace")
        return bytes(Frame(Scheme.PATCHES, self.roi.shape, [self.crop, self.mask, tiles, positions, text]))


def compress_region(image: Pixels, roi: Mask, quality: int, speed: int) -> bytes:
    """The box around the region. The rest of the box is thrown away on arrival, so it is blurred to cost little."""
    box = window_of(roi)
    near = cv2.dilate(roi[box].astype(np.uint8), np.ones((5, 5), np.uint8))
    crop = np.where(near[..., None], image[box], cv2.GaussianBlur(image[box], (0, 0), 6))
    return av1.bare(av1.write_avif(crop, quality, speed=speed))


def encode_patches(image: Pixels, roi: Mask, patches: Patches, caption: str = "", **options: int) -> bytes:
    """The options are AVIF's `quality` and `speed`."""
    return PatchEncoder(image, roi, **options).encode(patches, caption)


def recompose(frame: Frame) -> tuple[Pixels, Mask, str]:
    """What was sent in its place, the holes between, and the caption."""
    crop, mask, grid, positions, caption = frame.sections
    side, *centres = np.frombuffer(positions, POSITION).tolist()
    patches = Patches(np.array(centres, int).reshape(-1, 2), side)
    if len(patches.centres) > MAX_PATCHES or not 0 < side <= min(frame.shape):
        raise ValueError("its patches do not fit")
    pixels, roi = np.zeros((*frame.shape, 3), np.uint8), unpack_mask(mask, frame.shape)
    if centres:
        tiles = av1.read_bare(grid, _grid_shape(patches))
        for cell, window in zip(_cells(patches), patches.windows(), strict=True):
            pixels[window] = tiles[cell]
    if roi.any():
        box = window_of(roi)
        np.copyto(pixels[box], av1.read_bare(crop, roi[box].shape), where=roi[box][..., None])
    return pixels, ~roi & (patches.counts(frame.shape) == 0), caption.decode()


def _columns(patches: Patches) -> int:
    return ceil(sqrt(len(patches.centres))) or 1


def _grid_shape(patches: Patches) -> tuple[int, int, int]:
    return ceil(len(patches.centres) / _columns(patches)) * patches.side, _columns(patches) * patches.side, 3


def _cells(patches: Patches) -> list[tuple[slice, slice]]:
    side, places = patches.side, (divmod(index, _columns(patches)) for index in range(len(patches.centres)))
    return [np.s_[row * side : (row + 1) * side, column * side : (column + 1) * side] for row, column in places]
