"""Counting clicks per object, or per cell of a 3 × 3 grid, for studies that stop early."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pycocotools import mask as coco

from foveal.annotations.clicks.models import Study
from foveal.datasets.models import ObjectSet
from foveal.metrics.stopping import StoppingRule

GRID = 3


class Regions:
    """Where masks overlap, the smallest takes the click, so give them smallest first."""

    def __init__(self, masks: Sequence[str], shape: tuple[int, int]) -> None:
        self.shape = shape
        self._masks = [{"size": list(shape), "counts": mask.encode()} for mask in masks]
        self.count = len(masks) or GRID**2

    def at(self, x: float, y: float) -> int | None:
        (height, width), column, row = self.shape, int(x), int(y)
        if not self._masks:
            return row * GRID // height * GRID + column * GRID // width
        # Intersecting run lengths with a one-pixel mask avoids decoding any of them.
        before = column * height + row
        pixel = coco.frPyObjects(
            {"size": [height, width], "counts": [before, 1, height * width - before - 1]}, height, width
        )
        overlaps = coco.iou([pixel], self._masks, [1] * len(self._masks))[0]
        return int(overlaps.argmax()) if overlaps.any() else None

    def votes(self, points: Iterable[Sequence[float]], earlier: Sequence[int] | None = None) -> list[int]:
        counts = list(earlier or [0] * self.count)
        for x, y in points:
            if (region := self.at(x, y)) is not None:
                counts[region] += 1
        return counts


@lru_cache(maxsize=1024)
def regions_of(study_key: str, set_id: int | None, version: int, image_id: int, shape: tuple[int, int]) -> Regions:
    """A pinned version never changes, so this is safe to cache."""
    objects = ObjectSet(pk=set_id).at(version).filter(image=image_id).order_by("area", "pk") if set_id else None
    return Regions([] if objects is None else list(objects.values_list("mask", flat=True)), shape)


def stopping_rule(study: Study) -> StoppingRule:
    return StoppingRule(study.min_clicks, study.confidence)
