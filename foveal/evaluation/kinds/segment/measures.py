"""What a segment run reports about each image."""

from collections.abc import Collection, Sequence

from foveal.datasets.models import ImageObject
from foveal.datasets.reading.text import normal_label
from foveal.evaluation.declarations import Metric
from foveal.metrics.objects import match_by_iou
from foveal.vision.candidates import Candidate
from foveal.vision.masks import mask_area, merge_masks, overlaps

_METRICS = (
    Metric("objects", "Objects", "The number of objects in an image.", "", style=".1f"),
    Metric("coverage", "Coverage", "The share of an image that its objects cover.", "", style=".0%"),
    Metric("empty", "Nothing found", "The share of images without any object.", "", style=".0%"),
    Metric(
        "recall",
        "Known objects found",
        "The share of known objects that a mask with the same label matches, at an IoU of 0.5 or more.",
        counts=("matched", "known"),
        style=".0%",
    ),
    Metric("mask_iou", "Mask IoU", "The mean IoU of those matches.", counts=("iou_sum", "matches")),
)
METRICS = {metric.key: metric for metric in _METRICS}


def extent(found: Sequence[Candidate], shape: tuple[int, int]) -> dict[str, float]:
    area = mask_area(merge_masks([each.mask for each in found], shape), shape) if found else 0
    return {"objects": len(found), "coverage": area / (shape[0] * shape[1]), "empty": not found}


def agreement(
    found: Sequence[Candidate], known: Sequence[ImageObject], labels: Collection[str], shape: tuple[int, int]
) -> dict[str, float]:
    """Against the known objects that were looked for, crowds aside. Each is matched once, the best pairs first."""
    wanted = set(map(normal_label, labels))
    if not (known := [each for each in known if not each.is_crowd and normal_label(each.label) in wanted]):
        return {}
    ious = overlaps([each.mask for each in found], [each.mask for each in known], shape)
    for row, candidate in zip(ious, found, strict=True):
        row *= [normal_label(each.label) == normal_label(candidate.label) for each in known]
    matches = [ious[row, column] for row, column in enumerate(match_by_iou(ious)) if column >= 0]
    values = {"recall": len(matches) / len(known), "matched": len(matches), "known": len(known)}
    if matches:
        values |= {"mask_iou": sum(matches) / len(matches), "iou_sum": sum(matches), "matches": len(matches)}
    return values
