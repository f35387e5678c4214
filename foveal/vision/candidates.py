"""Tidying detected masks into the candidates for a region of interest (Villata 2026)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pycocotools import mask as coco

from foveal.vision.arrays import Array

AREA_RATIO = 0.5


class Candidate(NamedTuple):
    label: str
    mask: str
    """COCO's compressed run lengths."""
    score: float


def _encoded(masks: Sequence[str], shape: tuple[int, int]) -> list[dict[str, Any]]:
    return [{"size": list(shape), "counts": mask.encode()} for mask in masks]


def overlaps(ones: Sequence[str], others: Sequence[str], shape: tuple[int, int]) -> Array:
    """The IoU of each mask of one list with each of the other."""
    found = coco.iou(_encoded(ones, shape), _encoded(others, shape), [0] * len(others))
    return np.reshape(found, (len(ones), len(others)))


def union(masks: Sequence[str], shape: tuple[int, int]) -> str:
    return str(coco.merge(_encoded(masks, shape))["counts"].decode())


def tidy(
    candidates: Sequence[Candidate], shape: tuple[int, int], *, min_area: float = 0.001, duplicate_iou: float = 0.9
) -> tuple[list[Candidate], list[tuple[Candidate, str]]]:
    """Those that stay, most confident first, and the others with the reason for each."""
    ordered = sorted(candidates, key=lambda each: -each.score)
    masks = [each.mask for each in ordered]
    areas, ious = [int(coco.area(each)) for each in _encoded(masks, shape)], overlaps(masks, masks, shape)
    kept: list[int] = []
    dropped = []
    for index, (candidate, area) in enumerate(zip(ordered, areas, strict=True)):
        twins = [
            other
            for other in kept
            if ious[index, other] >= duplicate_iou and min(area, areas[other]) >= AREA_RATIO * max(area, areas[other])
        ]
        if area < max(1, min_area * shape[0] * shape[1]):
            dropped.append((candidate, "too small"))
        elif twins:
            dropped.append((candidate, f"duplicate of {ordered[twins[0]].label}"))
        else:
            kept.append(index)
    return [ordered[index] for index in kept], dropped


def merge_by_label(candidates: Sequence[Candidate], shape: tuple[int, int]) -> list[Candidate]:
    """One candidate for each label, with the highest of their scores."""
    groups = defaultdict(list)
    for candidate in candidates:
        groups[candidate.label].append(candidate)
    return [
        Candidate(label, union([each.mask for each in group], shape), max(each.score for each in group))
        for label, group in groups.items()
    ]
