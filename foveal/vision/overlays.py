"""Pictures to lay over an image, as RGBA arrays in colour-blind-safe scales."""

from collections.abc import Iterable

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.depth import nearness

# Okabe and Ito's palette, without black.
PALETTE = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7")


def fitted_shape(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """The shape, shrunk if need be so that its longer side is `side`."""
    scale = min(1, side / max(shape[:2]))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def shrink(field: Array, side: int) -> Array:
    return cv2.resize(field, fitted_shape(field.shape, side)[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def heat_overlay(field: Array) -> Pixels:
    """Inferno, fading to clear where the field is near 0."""
    level = field / (field.max() or 1)
    return _coloured(level, cv2.COLORMAP_INFERNO, np.clip(4 * level, 0, 1))


def depth_overlay(depth: Array) -> Pixels:
    """Viridis, near being yellow and holes clear."""
    values, valid = nearness(depth)
    low, high = (float(values[valid].min()), float(values[valid].max())) if valid.any() else (0, 1)
    return _coloured(np.where(valid, (values - low) / (high - low or 1), 0), cv2.COLORMAP_VIRIDIS, valid)


def mask_overlay(shape: tuple[int, int], masks: Iterable[tuple[Mask, str]]) -> Pixels:
    """Each mask tinted and outlined in its `#rrggbb` colour."""
    overlay = np.zeros((*shape, 4), np.uint8)
    for mask, colour in masks:
        rgb = list(bytes.fromhex(colour[1:]))
        overlay[mask] = (*rgb, 150)
        outlines, _ = cv2.findContours(
            np.ascontiguousarray(mask).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
        )
        cv2.drawContours(overlay, outlines, -1, (*rgb, 255), 2)
    return overlay


def encode_png(picture: Pixels) -> bytes:
    """From grey, RGB or RGBA."""
    if picture.ndim == 3:
        picture = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR if picture.shape[2] == 3 else cv2.COLOR_RGBA2BGRA))
    return cv2.imencode(".png", picture)[1].tobytes()


def _coloured(level: Array, colour_map: int, alpha: Array) -> Pixels:
    colours = cv2.applyColorMap((255 * level).astype(np.uint8), colour_map)[..., ::-1]
    return np.dstack([colours, (255 * alpha).astype(np.uint8)])
