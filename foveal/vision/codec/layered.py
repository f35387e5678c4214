"""The region of interest at full quality over a coarse whole image.

The base layer is the whole image. A residual corrects it on the 8 × 8 blocks that the region touches, and grain
stands in for the lost texture elsewhere.
"""

import struct
from functools import cache, cached_property
from math import ceil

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
from foveal.vision.codec.grain import CLASSES, add_grain, measure_grain
from foveal.vision.codec.patchwork import compress_region
from foveal.vision.codec.search import last_fitting, last_within
from foveal.vision.windows import window_of

BLOCK = 8
SETTINGS = struct.Struct(f">HHB{CLASSES}s")  # The base layer's width and height, the residual's step, and the grain.

# A level is the base layer's AVIF quality. Below SHRINKING the quality stays, and the layer shrinks instead.
LOWEST, SHRINKING, USUAL, HIGHEST = -40, 8, 25, 100
LEVELS_PER_HALVING = 9
SHARPENING = 0.3  # Makes up beforehand for the smoothing that comes with a low quality.
LEAST_BASE_SHARE = 0.1
DECIBELS_PER_STEP = 0.2


def encode_layered(
    image: Pixels,
    roi: Mask,
    *,
    max_bytes: int | None = None,
    quality: int = av1.QUALITY,
    speed: int = av1.SPEED,
    grain: bool = True,
) -> bytes:
    """The region gets the PSNR that the patch scheme gives it at this `quality`, and the rest gets what is left.

    The region yields only if the base layer would have under a tenth of `max_bytes`. Without `max_bytes`, the base
    layer has a fixed, coarse quality.
    """
    require_rgb(image)
    require_same_size("mask", roi, image)
    require_encodable(image.shape)
    layers = _Layers(image, np.asarray(roi, bool), quality, speed)
    level, residual = (USUAL, layers.sufficient(USUAL)) if max_bytes is None else layers.fit(max_bytes)
    strengths = measure_grain(image, layers.coarse(level), ~layers.covered) if grain else bytes(CLASSES)
    return require_within(layers.pack(level, residual, strengths), max_bytes)


def decode_layers(frame: Frame) -> tuple[Pixels, Pixels, Mask]:
    """The image, its base layer alone, and the pixels that the residual corrects."""
    settings, blocks, base, residual = frame.sections
    width, height, step, grain = SETTINGS.unpack(settings)
    require_encodable((height, width))
    covered = _pixels_of(unpack_mask(blocks, _block_shape(frame.shape)), frame.shape)
    coarse = _enlarged(av1.read_bare(base, (height, width)), frame.shape)
    pixels = add_grain(coarse, grain)
    if covered.any():
        box = window_of(covered)
        np.copyto(pixels[box], _corrected(coarse[box], residual, step), where=covered[box][..., None])
    return pixels, coarse, covered


class _Layers:
    """Both layers at any setting, each encoded once. `residual` is an AVIF quality."""

    def __init__(self, image: Pixels, roi: Mask, quality: int, speed: int) -> None:
        self.image, self.roi, self.quality, self.speed = image, roi, quality, speed
        rows, columns = (np.arange(0, length, BLOCK) for length in roi.shape)
        blocks = np.logical_or.reduceat(np.logical_or.reduceat(roi, rows), columns, axis=1)
        self.blocks, self.covered, self.has_region = pack_mask(blocks), _pixels_of(blocks, roi.shape), blocks.any()
        self.box = window_of(self.covered) if self.has_region else np.s_[:0, :0]
        self.base, self.coarse = cache(self._base), cache(self._coarse)
        self.difference, self.correction = cache(self._difference), cache(self._correction)

    def fit(self, max_bytes: int) -> tuple[int, int]:
        room = max_bytes - len(bytes(self._frame(bytes(SETTINGS.size), b"", b"")))
        least, level, residual = LEAST_BASE_SHARE * room, USUAL, self.sufficient(USUAL)
        level = last_fitting(
            self.base, max(room - len(self.correction(level, residual)), least), LOWEST, HIGHEST, level
        )
        while self.has_region:
            left = room - len(self.base(level))
            residual = last_fitting(lambda each: self.correction(level, each), left, 0, 100, residual)  # noqa: B023
            fits = len(self.correction(level, residual)) <= left
            if level == LOWEST or (fits and (self._margin(level, residual) >= 0 or room - left <= least)):
                break
            # The residual grows as the base layer coarsens, so the first division can leave it short.
            lacking = len(self.correction(level, self.sufficient(level, residual))) - left
            smaller = max(room - left - max(lacking, 1), least) if room - left > least else (room - left) / 2
            level = last_fitting(self.base, smaller, LOWEST, level - 1, level - 1)
        return level, residual

    def sufficient(self, level: int, start: int | None = None) -> int:
        """The lowest residual that gives the region its full quality."""
        if not self.has_region:
            return 0
        start = self.quality - 12 if start is None else start
        return -last_within(lambda lowered: -self._margin(level, -lowered) / DECIBELS_PER_STEP, -100, 0, -start)

    def pack(self, level: int, residual: int, grain: bytes) -> bytes:
        height, width = self._base_shape(level)
        settings = SETTINGS.pack(width, height, self.difference(level)[1], grain)
        return bytes(self._frame(settings, self.base(level), self.correction(level, residual)))

    def _frame(self, settings: bytes, base: bytes, correction: bytes) -> Frame:
        return Frame(Scheme.LAYERED, self.roi.shape, [settings, self.blocks, base, correction])

    def _base_shape(self, level: int) -> tuple[int, int]:
        scale = 2 ** (min(level - SHRINKING, 0) / LEVELS_PER_HALVING)
        return ceil(self.roi.shape[0] * scale), ceil(self.roi.shape[1] * scale)

    def _base(self, level: int) -> bytes:
        pixels = cv2.resize(self.image, self._base_shape(level)[::-1], interpolation=cv2.INTER_AREA)
        amount = SHARPENING * min(max((70 - level) / 40, 0), 1)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), 1), -amount, 0)
        return av1.bare(av1.write_avif(np.asarray(pixels), max(level, SHRINKING), speed=self.speed, full_chroma=True))

    def _coarse(self, level: int) -> Pixels:
        return _enlarged(av1.read_bare(self.base(level), self._base_shape(level)), self.roi.shape)

    def _difference(self, level: int) -> tuple[Pixels, int]:
        """Centred on 128, with its step, which is 2 where much of it would not fit in a byte."""
        difference = self.image[self.box].astype(np.int16) - self.coarse(level)[self.box]
        difference *= self.covered[self.box][..., None]
        clipped = np.square(difference - difference.clip(-128, 127)).sum(dtype=float)
        step = 2 if clipped > difference.size / 4 else 1
        return (difference // step + 128).clip(0, 255).astype(np.uint8), step

    def _correction(self, level: int, residual: int) -> bytes:
        if not self.has_region:
            return b""
        picture = self.difference(level)[0]
        return av1.bare(av1.write_avif(picture, residual, speed=self.speed, full_chroma=True, tune="psnr"))

    def _margin(self, level: int, residual: int) -> float:
        """In decibels above full quality."""
        pixels = _corrected(self.coarse(level)[self.box], self.correction(level, residual), self.difference(level)[1])
        return float(10 * np.log10(self._allowed_error / self._error(pixels, self.box)))

    @cached_property
    def _allowed_error(self) -> float:
        box = window_of(self.roi)
        crop = compress_region(self.image, self.roi, self.quality, self.speed)
        return self._error(av1.read_bare(crop, self.roi[box].shape), box)

    def _error(self, pixels: Pixels, box: tuple[slice, slice]) -> float:
        """Never under 1 a value, or 48 dB, which rounding alone can reach."""
        inside = np.ascontiguousarray(self.roi[box]).view(np.uint8)
        return max(cv2.norm(self.image[box], pixels, cv2.NORM_L2SQR, inside) / (3 * cv2.countNonZero(inside)), 1)


def _block_shape(shape: tuple[int, int]) -> tuple[int, int]:
    return ceil(shape[0] / BLOCK), ceil(shape[1] / BLOCK)


def _pixels_of(blocks: Mask, shape: tuple[int, ...]) -> Mask:
    return blocks.repeat(BLOCK, axis=0).repeat(BLOCK, axis=1)[: shape[0], : shape[1]]


def _enlarged(base: Pixels, shape: tuple[int, ...]) -> Pixels:
    return np.asarray(cv2.resize(base, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR_EXACT))


def _corrected(coarse: Pixels, correction: bytes, step: int) -> Pixels:
    difference = av1.read_bare(correction, coarse.shape).astype(np.int16) - 128
    return np.asarray((coarse + step * difference).clip(0, 255), np.uint8)
