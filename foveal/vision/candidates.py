"""Tidying detected masks into the candidates for a region of interest (Villata 2026)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from foveal.vision.masks import mask_area, merge_masks, overlaps

AREA_RATIO = 0.5


class Candidate(NamedTuple):
    label: str
    mask: str
    """COCO's compressed run lengths."""
    score: float


def tidy(
    candidates: Sequence[Candidate], shape: tuple[int, int], *, min_area: float = 0.001, duplicate_iou: float = 0.9
) -> tuple[list[Candidate], list[tuple[Candidate, str]]]:
    """Those that stay, most confident first, and the others with the reason for each."""
    ordered = sorted(candidates, key=lambda each: -each.score)
    masks = [each.mask for each in ordered]
    areas, ious = [mask_area(each, shape) for each in masks], overlaps(masks, masks, shape)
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
        Candidate(label, merge_masks([each.mask for each in group], shape), max(each.score for each in group))
        for label, group in groups.items()
    ]
