"""Putting back, as noise, the fine texture that a coarse picture has lost.

Pixels fall into eight classes by how busy the coarse picture is around them. The sender measures what each class
lost, and the receiver adds noise of that strength, so a clear sky stays clear and gravel stays rough.
"""

from hashlib import shake_128

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels

CLASSES = 8
THRESHOLDS = np.array([3, 7, 15, 28, 50, 87, 148])  # Of the mean detail, in sixteenths of a grey level.
STEPS_PER_LEVEL = 16
STRONGEST = 4  # More would score a little better, but shows as speckle along edges.
UNIFORM_SD = 73.9  # Of a random byte.


def measure_grain(image: Pixels, coarse: Pixels, where: Mask) -> bytes:
    """The noise's standard deviation for each class: the mean size of the fine detail lost."""
    lost = _grey(image).astype(np.float32) - _grey(coarse)
    lost = np.abs(lost - cv2.GaussianBlur(lost, (0, 0), 2))[where]
    classes = _classes(coarse)[where]
    means = np.bincount(classes, lost, CLASSES) / np.maximum(np.bincount(classes, minlength=CLASSES), 1)
    return bytes(np.rint(np.minimum(means, STRONGEST) * STEPS_PER_LEVEL).astype(np.uint8))


def add_grain(coarse: Pixels, grain: bytes) -> Pixels:
    """The noise comes from a hash, which unlike NumPy's generators can never change."""
    noise = np.frombuffer(shake_128(b"foveal").digest(coarse.size // 3), np.uint8).reshape(coarse.shape[:2])
    gains = np.frombuffer(grain, np.uint8).reshape(CLASSES, 1) / (STEPS_PER_LEVEL * UNIFORM_SD)
    offsets = np.rint(gains * (np.arange(256) - 127.5)).astype(np.int8)[_classes(coarse), noise]
    return np.asarray(cv2.add(coarse, cv2.merge([offsets] * 3), dtype=cv2.CV_8U))


def _classes(coarse: Pixels) -> Array:
    grey = _grey(coarse).astype(np.float32)
    detail = cv2.GaussianBlur(cv2.absdiff(grey, cv2.GaussianBlur(grey, (9, 9), 1.5)), (13, 13), 2)
    table = THRESHOLDS.searchsorted(np.arange(256), side="right").astype(np.uint8)
    return cv2.LUT(cv2.convertScaleAbs(detail, alpha=STEPS_PER_LEVEL), table)


def _grey(pixels: Pixels) -> Array:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
