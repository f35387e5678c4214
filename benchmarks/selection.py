"""Single-click selection on COTS: thresholds are chosen on half of its groups, and IoU is reported on the others.

Without `--quick`, the search for thresholds is repeated, and SAM gets the same held-out clicks.
"""

from collections.abc import Sequence
from itertools import groupby, product
from statistics import fmean
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks._data import datasets_of
from benchmarks._support import cpu_seconds
from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.masks import decode_mask
from foveal.vision.selection import Thresholds, select_object

CLICKS_PER_OBJECT = 2
SMALLEST_OBJECT = 500
CANDIDATES = [Thresholds(*each) for each in product((6, 12, 20), (10, 16, 24), (0.001, 0.004, 0.016))]


class Click(NamedTuple):
    group: str
    path: str
    image: Pixels
    depth: Array | None
    point: tuple[float, float]
    mask: Mask


def cots_clicks() -> list[Click]:
    """Simulated clicks, drawn from the inner half of each masked object."""
    rng, clicks = np.random.default_rng(0), []
    with datasets_of("cots") as [dataset]:
        from foveal.datasets.files import read_depth, read_pixels

        objects = dataset.object_sets.get().current().filter(area__gte=SMALLEST_OBJECT).exclude(image__group="")
        for image in dataset.images.filter(pk__in=objects.values("image")).order_by("path"):
            pixels, depth = read_pixels(image), read_depth(image)
            for each in objects.filter(image=image):
                mask = np.ascontiguousarray(decode_mask(each.mask, image.shape))
                inset = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
                for y, x in rng.choice(np.argwhere(inset >= inset.max() / 2), CLICKS_PER_OBJECT):
                    clicks.append(Click(image.group, image.path, pixels, depth, (x + 0.5, y + 0.5), mask))
    return clicks


def iou(one: Mask, other: Mask) -> float:
    return np.count_nonzero(one & other) / np.count_nonzero(one | other)


def mean_iou(clicks: Sequence[Click], thresholds: Thresholds | None = None, *, depth: bool = True) -> float:
    return fmean(
        iou(select_object(each.image, each.point, each.depth if depth else None, thresholds=thresholds), each.mask)
        for each in clicks
    )


def sam_iou(clicks: Sequence[Click]) -> float:
    from foveal.vision.models import sam

    model, ious = sam.ROLE.load(), []
    for _, [*on_image] in groupby(clicks, lambda each: each.path):
        embedding = model.encode(on_image[0].image)
        for each in on_image:
            mask, _ = model.propose(embedding, each.image.shape[:2], points=[[*each.point, 1]], box=None)
            ious.append(iou(mask, each.mask))
    return fmean(ious)


def measure(quick: bool) -> dict[str, Any]:
    cv2.setNumThreads(1)
    clicks = cots_clicks()
    tuning_groups = sorted({each.group for each in clicks})[::2]
    tuning = [each for each in clicks if each.group in tuning_groups]
    held_out = [each for each in clicks if each.group not in tuning_groups]
    seconds = [cpu_seconds(select_object, each.image, each.point, each.depth)[0] for each in held_out]
    figures: dict[str, Any] = {
        "tuning_clicks": len(tuning),
        "held_out_clicks": len(held_out),
        "mean_ms": 1000 * fmean(seconds),
        "worst_ms": 1000 * max(seconds),
        "tuning_iou": mean_iou(tuning),
        "iou": mean_iou(held_out),
        "iou_without_depth": mean_iou(held_out, depth=False),
    }
    if not quick:
        figures["best_thresholds"] = str(max(CANDIDATES, key=lambda thresholds: mean_iou(tuning, thresholds)))
        figures["sam_iou"] = sam_iou(held_out)
    return figures
