"""How close a reconstructed image is to its original."""

from math import log10, nan

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels, require_rgb

MAX_PSNR = 100.0
SSIM_WINDOW, SSIM_SIGMA = 11, 1.5
SSIM_C1, SSIM_C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2


def psnr(original: Pixels, copy: Pixels, where: Mask | None = None) -> float:
    """In decibels over R, G and B, within a mask if given. Equal pixels give 100, and an empty mask NaN.

    >>> round(psnr(np.zeros((2, 2, 3), np.uint8), np.ones((2, 2, 3), np.uint8)), 2)
    48.13
    """
    _require_alike(original, copy)
    mask = None if where is None else np.ascontiguousarray(where, bool).view(np.uint8)
    values = original.size if mask is None else 3 * cv2.countNonZero(mask)
    if not values:
        return nan
    error = cv2.norm(original, copy, cv2.NORM_L2SQR, mask) / values
    return min(10 * log10(255**2 / error), MAX_PSNR) if error else MAX_PSNR


def ssim(original: Pixels, copy: Pixels) -> float:
    """Wang, Bovik, Sheikh and Simoncelli's index (2004), averaged over R, G and B. NaN under 11 pixels a side."""
    _require_alike(original, copy)
    if min(original.shape[:2]) < SSIM_WINDOW:
        return nan
    return float(np.mean([_ssim(one, other) for one, other in zip(cv2.split(original), cv2.split(copy), strict=True)]))


def perceptual_fidelity(lpips: float) -> float:
    """PF, from the distance that `vision.models.perceptual` gives."""
    return float(np.clip(1 - lpips, 0, 1))


def semantic_fidelity(one: Array, other: Array) -> float:
    """SF, from two embeddings.

    >>> semantic_fidelity(np.array([2.0, 0.0]), np.array([0.0, 1.0]))
    0.5
    """
    return float(np.clip((one @ other / np.sqrt((one @ one) * (other @ other)) + 1) / 2, 0, 1))


def _ssim(one: Array, other: Array) -> float:
    def local(values: Array) -> Array:
        edge = SSIM_WINDOW // 2
        return cv2.GaussianBlur(values, (SSIM_WINDOW, SSIM_WINDOW), SSIM_SIGMA)[edge:-edge, edge:-edge]

    x, y = one.astype(np.float32), other.astype(np.float32)
    mean_x, mean_y = local(x), local(y)
    cross, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    covariance, variances = local(x * y) - cross, local(x * x + y * y) - squares
    index = (2 * cross + SSIM_C1) * (2 * covariance + SSIM_C2) / ((squares + SSIM_C1) * (variances + SSIM_C2))
    return float(index.mean(dtype=float))


def _require_alike(original: Pixels, copy: Pixels) -> None:
    require_rgb(original)
    require_rgb(copy)
    if original.shape != copy.shape:
        raise ValueError(f"The images have shapes {original.shape} and {copy.shape}.")
