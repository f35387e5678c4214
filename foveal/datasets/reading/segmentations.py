"""COCO's three kinds of segmentation as compressed run lengths. pycocotools trusts its input, so it is checked here."""

from typing import Any

import numpy as np
from pycocotools import mask as coco

from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array

# Drawing a polygon takes memory in proportion to its outline, even outside the image.
FURTHEST_OUTSIDE = 4


def segmentation_mask(segmentation: Any, shape: tuple[int, int]) -> str:
    """The mask that pycocotools makes of polygons, or of plain or compressed run lengths, at this height and width."""
    try:
        if isinstance(segmentation, dict):
            return _from_runs(segmentation["counts"], segmentation["size"], shape)
        return _from_polygons(segmentation, shape)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise FovealError("The segmentation is neither polygons nor run lengths.") from error


def _from_polygons(polygons: list[Any], shape: tuple[int, int]) -> str:
    if polygons and not isinstance(polygons[0], list):
        polygons = [polygons]
    outlines = [np.array(polygon, float).ravel() for polygon in polygons]
    if any(len(outline) % 2 for outline in outlines):
        raise FovealError("A polygon has an odd number of coordinates.")
    if not (outlines := [outline for outline in outlines if len(outline) >= 6]):
        raise FovealError("The segmentation has no polygon of three or more points.")
    if not all(np.abs(outline).max() <= FURTHEST_OUTSIDE * max(shape) for outline in outlines):
        raise FovealError("A polygon lies far outside its image, or has a coordinate that is not a number.")
    parts = coco.frPyObjects(outlines, *shape)
    counts: bytes = (coco.merge(parts) if len(parts) > 1 else parts[0])["counts"]
    return counts.decode()


def _from_runs(counts: str | list[int], size: list[int], shape: tuple[int, int]) -> str:
    height, width = map(int, size)
    if (height, width) != shape:
        raise FovealError(f"The mask is {width} × {height}, but its image is {shape[1]} × {shape[0]}.")
    runs = run_lengths(counts) if isinstance(counts, str) else np.array(counts, np.int64)
    if runs.min() < 0 or runs.max() > height * width or runs.sum() != height * width:
        raise FovealError("The mask's run lengths do not add up to the size of its image.")
    if isinstance(counts, str):
        return counts
    compressed: bytes = coco.frPyObjects({"size": list(shape), "counts": runs.tolist()}, *shape)["counts"]
    return compressed.decode()


def run_lengths(counts: str) -> Array:
    """Each character holds five bits and a flag that more follow. From the fourth on, a run is a difference."""
    codes = np.frombuffer(counts.encode("ascii"), np.uint8).astype(np.int64) - 48
    if codes.min() < 0 or codes.max() > 63 or codes[-1] & 32:
        raise ValueError(counts)
    ends = np.flatnonzero(codes < 32)
    lengths = np.diff(ends, prepend=-1)
    if lengths.max() > 6:
        raise ValueError(counts)
    starts = ends - lengths + 1
    shifts = 5 * (np.arange(len(codes)) - np.repeat(starts, lengths))
    runs = np.add.reduceat((codes & 31) << shifts, starts) - ((codes[ends] >> 4) << 5 * lengths)
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return np.asarray(runs)
