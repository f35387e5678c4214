"""Selecting an object with one click, from colour and depth (Seychell 2021, chapter 4)."""

from typing import NamedTuple

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels, require_rgb, require_same_size
from foveal.vision.depth import nearness
from foveal.vision.overlays import fitted_shape
from foveal.vision.windows import window_of

WORKING_SIDE = 640
TILE = 4
COLOUR_BINS = 24
REFINING_SIDE = 96
FEWEST_SAMPLES = 5


class Thresholds(NamedTuple):
    colour: float = 12
    """The root mean square difference from the clicked patch, in 8-bit Lab."""
    depth: float = 16
    """The same for depth, on a scale of 0 to 255."""
    backdrop: float = 0.004
    """A colour that fills less than this share of the image's border is not the backdrop's. 0 turns this off."""


def select_object(
    image: Pixels, point: tuple[float, float], depth: Array | None = None, *, thresholds: Thresholds | None = None
) -> Mask:
    """The object at `point`, which is x and y.

    >>> image = np.zeros((90, 160, 3), np.uint8)
    >>> image[20:60, 40:80] = (200, 30, 30)
    >>> round(float(select_object(image, (50, 30)).sum()), -2)
    1600.0
    """
    require_rgb(image)
    (height, width), thresholds = image.shape[:2], thresholds or Thresholds()
    if not (0 <= point[0] <= width and 0 <= point[1] <= height):
        raise ValueError(f"The point {point} lies outside the image, which is {width} × {height}.")
    rows, columns = (max(1, side // TILE) for side in fitted_shape(image.shape, WORKING_SIDE))
    size = (columns * TILE, rows * TILE)
    clicked = (min(rows - 1, int(point[1] * rows / height)), min(columns - 1, int(point[0] * columns / width)))

    colour = cv2.medianBlur(cv2.resize(image, size, interpolation=cv2.INTER_AREA), 3)
    lab = cv2.cvtColor(colour, cv2.COLOR_RGB2Lab)
    alike = _differences(lab, clicked) <= thresholds.colour
    if depth is not None:
        require_same_size("depth map", depth, image)
        alike |= _border_share(lab) < thresholds.backdrop
        alike &= _differences(_depth_levels(depth, size), clicked) <= thresholds.depth
    region = _refined(colour, cv2.resize(_cut_at_necks(_connected(alike, clicked), clicked), size))
    middle = (clicked[0] * TILE + TILE // 2, clicked[1] * TILE + TILE // 2)
    return cv2.resize(_connected(region > 127, middle), (width, height)) > 127


def _differences(field: Array, clicked: tuple[int, int]) -> Array:
    """Each tile's root mean square difference from the clicked one."""
    rows, columns = field.shape[0] // TILE, field.shape[1] // TILE
    field = field.reshape(*field.shape[:2], -1)
    patch = field[clicked[0] * TILE :, clicked[1] * TILE :][:TILE, :TILE]
    squares = cv2.absdiff(field, np.tile(patch, (rows, columns, 1))).astype(np.float32) ** 2
    means = cv2.resize(squares, (columns, rows), interpolation=cv2.INTER_AREA)
    return np.asarray(np.sqrt(means.reshape(rows, columns, -1).mean(axis=2)))


def _depth_levels(depth: Array, size: tuple[int, int]) -> Array:
    """Distances are equalised to 8 bits, as the pictures of depth that the thresholds were chosen on are."""
    if depth.dtype == np.uint8:
        return cv2.medianBlur(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST), 5)
    values, valid = nearness(cv2.resize(depth.astype(np.float32), size, interpolation=cv2.INTER_NEAREST))
    if not valid.any():
        return np.zeros(values.shape, np.uint8)
    steps = np.quantile(values[valid][::7], np.linspace(0, 1, 255))
    return cv2.medianBlur(np.where(valid, np.searchsorted(steps, values), 0).astype(np.uint8), 5)


def _border_share(lab: Array) -> Array:
    """For each tile, the share of the image's border that has about its colour."""
    tiles = cv2.resize(lab, None, fx=1 / TILE, fy=1 / TILE, interpolation=cv2.INTER_AREA)
    bins = tiles.astype(np.intp) * np.array([COLOUR_BINS // 3, 2 * COLOUR_BINS, 2 * COLOUR_BINS]) // 256
    codes = bins @ np.array([4 * COLOUR_BINS**2, 2 * COLOUR_BINS, 1])
    border, margin = np.ones(codes.shape, bool), max(1, min(codes.shape) // 12)
    border[margin:-margin, margin:-margin] = False
    return np.asarray(np.bincount(codes[border], minlength=codes.max() + 1)[codes] / border.sum())


def _connected(region: Mask, clicked: tuple[int, int]) -> Array:
    """The part that is joined to the clicked place, as 255 and with its holes filled."""
    marked = region.astype(np.uint8)
    marked[max(0, clicked[0] - 1) : clicked[0] + 2, max(0, clicked[1] - 1) : clicked[1] + 2] = 1
    labels = cv2.connectedComponents(marked, connectivity=4)[1]
    part = (labels == labels[clicked]).view(np.uint8)
    outlines = cv2.findContours(part, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(np.zeros_like(marked), outlines, -1, [255], cv2.FILLED)


def _distances_inside(region: Array) -> Array:
    return cv2.distanceTransform(np.pad(region.astype(np.uint8), 1), cv2.DIST_L2, 3)[1:-1, 1:-1]


def _cut_at_necks(tiles: Array, clicked: tuple[int, int]) -> Array:
    """Drops what hangs on by a bridge half as wide as the region is at the click, such as a shadow or a neighbour."""
    inset = _distances_inside(tiles)
    radius = inset[clicked] / 2
    labels = cv2.connectedComponents((inset >= radius).view(np.uint8))[1]
    away = cv2.distanceTransform((labels != labels[clicked]).view(np.uint8), cv2.DIST_L2, 3)
    return np.where(away <= 1.5 * radius + 1, tiles, 0)


def _refined(colour: Array, region: Array) -> Array:
    """One pass of GrabCut on a small crop, which takes the region's core as certain."""
    crop = window_of(region, max(cv2.boundingRect(region)[2:]) // 4 + 2 * TILE)
    size = fitted_shape(region[crop].shape, REFINING_SIDE)[::-1]
    inside = cv2.resize(region[crop], size, interpolation=cv2.INTER_AREA) > 127
    if min(inside.sum(), (~inside).sum()) < FEWEST_SAMPLES:
        return region
    labels = np.where(inside, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[cv2.dilate(inside.view(np.uint8), np.ones((REFINING_SIDE // 2 + 1,) * 2, np.uint8)) == 0] = cv2.GC_BGD
    inset = _distances_inside(inside)
    labels[inset > inset.max() / 2] = cv2.GC_FGD
    cv2.setRNGSeed(0)  # GrabCut starts from k-means.
    small = cv2.resize(colour[crop], size, interpolation=cv2.INTER_AREA)
    cv2.grabCut(small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 1, cv2.GC_INIT_WITH_MASK)
    refined = np.zeros_like(region)
    refined[crop] = cv2.resize((labels & 1) * 255, region[crop].shape[::-1])
    return refined
