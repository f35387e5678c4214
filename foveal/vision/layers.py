"""Intra-object layers: an object cut out by its depth, and split from far to near (Seychell 2021, chapter 4)."""

from dataclasses import dataclass

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels, require_same_size
from foveal.vision.depth import nearness
from foveal.vision.editing import nearest_known
from foveal.vision.overlays import fitted_shape
from foveal.vision.windows import Window, window_of

DEFAULT_COUNT, MAX_COUNT = 16, 256
CUT_SIDE = 160
ROW_RANGE = 60  # Of 255. With the row as a second channel, a floor differs from what stands on it.
SURROUNDINGS = 0.15  # Of the box's longer side, on each side of it: what GrabCut learns the background from.

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Layers:
    window: Window
    """The object's rows and columns in the image. All arrays cover only these."""
    index: Array
    """Each pixel's layer, from 0 for the farthest, and −1 outside the object."""
    depth: Array

    def __len__(self) -> int:
        return int(self.index.max()) + 1

    @property
    def box(self) -> Box:
        return self.window[1].start, self.window[0].start, self.index.shape[1], self.index.shape[0]

    def mask(self, layer: int) -> Mask:
        return np.asarray(self.index == layer)

    def colours(self, layer: int, image: Pixels) -> Pixels:
        """RGBA, and clear outside the layer."""
        opaque = cv2.cvtColor(image[self.window], cv2.COLOR_RGB2RGBA)
        return np.asarray(cv2.bitwise_and(opaque, opaque, mask=self.mask(layer).view(np.uint8)))

    def describe(self) -> list[dict[str, float]]:
        """For each layer, its number of pixels and its least and greatest value in the depth map."""
        inside = self.index >= 0
        counts = np.bincount(self.index[inside])
        values = self.depth[inside][np.argsort(self.index[inside], kind="stable")]
        lows, highs = (each.reduceat(values, counts.cumsum() - counts).tolist() for each in (np.minimum, np.maximum))
        return [
            {"pixels": n, "low": low, "high": high} for n, low, high in zip(counts.tolist(), lows, highs, strict=True)
        ]


def cut_out(depth: Array, box: Box) -> Mask:
    """GrabCut on the depth, inside a box of x, y, width and height. The mask is empty if nothing stands out.

    It runs on a small copy of the box and its surroundings, and the outline is then settled at full size.
    """
    x, y, width, height = box
    if min(x, y, width - 1, height - 1, depth.shape[1] - x - width, depth.shape[0] - y - height) < 0:
        raise ValueError(f"The box must lie within the image of {depth.shape[1]} × {depth.shape[0]} pixels.")
    mask = np.zeros(depth.shape, bool)
    mask[y : y + height, x : x + width] = True
    window = window_of(mask, round(SURROUNDINGS * max(width, height)) + 2)
    inside, (values, valid) = mask[window], nearness(depth[window])
    grey = nearest_known(values, valid).astype(np.float32)
    if not valid.any() or grey.min() == grey.max():
        return np.zeros_like(mask)
    if depth.dtype != np.uint8:
        low, high = np.percentile(grey, (1, 99)).tolist()
        grey = np.clip((grey - low) * (255 / (high - low or 1)), 0, 255)
    mask[window] = inside & _sharpen(_grab(grey, inside), grey)
    return mask


def split_layers(depth: Array, mask: Mask, *, count: int | None = None) -> Layers:
    """One layer for each value of an 8-bit map, or else `count` slices of equal depth. Empty ones are dropped.

    >>> split_layers(np.array([[9, 5, 7, 5]], np.uint8), np.array([[True, True, False, True]])).index.tolist()
    [[1, 0, -1, 0]]
    """
    require_same_size("mask", mask, depth)
    if count is not None and not 1 <= count <= MAX_COUNT:
        raise ValueError(f"There can be 1 to {MAX_COUNT} layers.")
    if not mask.any():
        raise ValueError("The object is empty.")
    window = window_of(mask)
    inside = mask[window]
    if not (measured := nearness(depth[window])[1] & inside).any():
        raise ValueError("The depth map has only holes where this object is.")
    filled = depth[window] if np.array_equal(measured, inside) else nearest_known(depth[window], measured)
    slices = nearness(filled[inside])[0]
    if count or depth.dtype != np.uint8:
        # A few stray pixels of the background must not squeeze the object into one slice.
        farthest, nearest = np.percentile(slices, (1, 99))
        edges = np.linspace(farthest, nearest, (count or DEFAULT_COUNT) + 1)
        slices = np.searchsorted(edges[1:-1], slices)
    index = np.full(inside.shape, -1, np.int16)
    index[inside] = (np.cumsum(np.bincount(slices) > 0) - 1)[slices]
    return Layers(window, index, filled)


def _grab(grey: Array, inside: Mask) -> Array:
    size = fitted_shape(grey.shape, CUT_SIDE)[::-1]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_NEAREST_EXACT).astype(np.uint8)
    labels = cv2.resize(inside.astype(np.uint8) * np.uint8(cv2.GC_PR_FGD), size, interpolation=cv2.INTER_NEAREST_EXACT)
    if labels.all():  # The box is the whole image, so its rim has to stand for the background.
        labels[[0, -1]] = labels[:, [0, -1]] = cv2.GC_BGD
    if min(np.count_nonzero(labels), np.count_nonzero(labels == 0)) < 5:  # Its mixtures have five parts.
        return np.zeros_like(labels)
    cv2.setRNGSeed(0)  # For GrabCut's k-means.
    rows = np.broadcast_to(np.linspace(0, ROW_RANGE, len(small)).astype(np.uint8)[:, None], small.shape)
    features = np.dstack([small, rows, np.zeros_like(small)])
    cv2.grabCut(features, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 1, cv2.GC_INIT_WITH_MASK)
    return np.asarray(labels, np.uint8) & 1


def _sharpen(coarse: Array, grey: Array) -> Mask:
    """Near the outline, a pixel joins the side whose mean depth there is closer to its own."""
    small = cv2.resize(grey, coarse.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    weights = coarse.astype(np.float32)
    near, far = (
        cv2.resize(cv2.blur(small * side, (5, 5)) / np.maximum(cv2.blur(side, (5, 5)), 1e-6), grey.shape[::-1])
        for side in (weights, 1 - weights)
    )
    share = cv2.resize(weights, grey.shape[::-1])
    is_unsure = (share > 0.01) & (share < 0.99) & (abs(near - far) > 8)
    return np.where(is_unsure, abs(grey - near) < abs(grey - far), share > 0.5)
