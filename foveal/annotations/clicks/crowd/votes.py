"""Counting clicks per object, or per cell of a 3 × 3 grid, for studies that stop early."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from foveal.annotations.clicks.models import Study
from foveal.datasets.models import ObjectSet
from foveal.datasets.queries import on_images
from foveal.datasets.reading.segmentations import run_lengths
from foveal.metrics.stopping import StoppingRule

GRID = 3


class Regions:
    """Where masks overlap, the smallest takes the click, so give them smallest first."""

    def __init__(self, masks: Sequence[str], shape: tuple[int, int]) -> None:
        self.shape = shape
        # Where each run ends. A pixel is inside a mask if an odd number of them lie before it, so none is decoded.
        self._edges = [run_lengths(mask).cumsum(dtype=np.int32) for mask in masks]

    def votes(self, points: ArrayLike, earlier: Sequence[int] | None = None) -> list[int]:
        """From n × 2 of (x, y)."""
        (height, width), (columns, rows) = self.shape, np.asarray(points).astype(np.int32).T
        if self._edges:
            places = columns * height + rows
            inside = np.array([edges.searchsorted(places, "right") for edges in self._edges]) % 2
            regions = inside.argmax(axis=0)[inside.any(axis=0)]
        else:
            regions = rows * GRID // height * GRID + columns * GRID // width
        counts: list[int] = (np.bincount(regions, minlength=len(self._edges) or GRID**2) + (earlier or 0)).tolist()
        return counts


def regions_by_image(set_id: int | None, version: int, shapes: Mapping[int, tuple[int, int]]) -> dict[int, Regions]:
    masks = defaultdict(list)
    if set_id:
        objects = on_images(ObjectSet(pk=set_id).at(version), list(shapes)).order_by("area", "pk")
        for image_id, mask in objects.values_list("image", "mask"):
            masks[image_id].append(mask)
    return {image_id: Regions(masks[image_id], shape) for image_id, shape in shapes.items()}


@lru_cache(maxsize=1024)
def regions_of(study_key: str, set_id: int | None, version: int, image_id: int, shape: tuple[int, int]) -> Regions:
    """A pinned version never changes. The study's key keeps apart databases that use the same ids."""
    return regions_by_image(set_id, version, {image_id: shape})[image_id]


def stopping_rule(study: Study) -> StoppingRule:
    return StoppingRule(study.min_clicks, study.confidence)
