"""What a segment run's pages show. They draw its own results, so later edits of the set change nothing here."""

from collections import Counter
from itertools import cycle
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from foveal.datasets.views.images import png_response
from foveal.evaluation.kinds.segment.stages import results_of
from foveal.evaluation.models import Result, Run
from foveal.platform.access import Request, fetch
from foveal.platform.charts import Chart, axis, chart_text
from foveal.vision.masks import decode_mask, mask_area
from foveal.vision.overlays import PALETTE, fitted_shape, mask_overlay, shrink

CHARTED_LABELS = 20


def count_labels(run: Run) -> list[dict[str, Any]]:
    """The commonest first."""
    objects: Counter[str] = Counter()
    images: Counter[str] = Counter()
    for detail in results_of(run).values_list("detail", flat=True).iterator(100):
        objects.update(labels := [label for label, *_ in detail["objects"]])
        images.update(set(labels))
    ordered = sorted(objects, key=lambda label: (-objects[label], label))
    return [{"label": label, "objects": objects[label], "images": images[label]} for label in ordered]


def label_chart(run: Run) -> Chart:
    rows = run.summary["labels"][:CHARTED_LABELS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [row["objects"] for row in rows],
        "y": [chart_text(row["label"]) for row in rows],
        "marker": {"color": "#0072b2"},
    }
    layout = {
        "xaxis": axis("Objects"),
        "yaxis": {"type": "category", "autorange": "reversed"},
        "height": 130 + 24 * len(rows),
        "showlegend": False,
    }
    return Chart("Objects by label", f"The {len(rows)} commonest of {len(run.summary['labels'])}.", [bars], layout)


def drawn_objects(result: Result) -> list[dict[str, Any]]:
    """Largest first, so that small objects are drawn on top."""
    shape = result.image.shape
    objects = [
        {"label": label, "mask": mask, "score": score, "share": mask_area(mask, shape) / (shape[0] * shape[1])}
        for label, mask, score in result.detail["objects"]
    ]
    objects.sort(key=lambda each: -each["share"])
    colours = dict(zip(dict.fromkeys(each["label"] for each in objects), cycle(PALETTE), strict=False))
    return [each | {"colour": colours[each["label"]]} for each in objects]


def masks(request: Request, pk: int, image_pk: int, side: int) -> HttpResponse:
    results = results_of(fetch(request, Run, pk)).filter(configuration__run__kind="segment")
    result = get_object_or_404(results.select_related("image"), image=image_pk)
    shape = result.image.shape
    shrunk = (
        (shrink(decode_mask(each["mask"], shape).view("uint8"), side) > 0, each["colour"])
        for each in drawn_objects(result)
    )
    return png_response(mask_overlay(fitted_shape(shape, side), shrunk))


urlpatterns = [
    path("runs/<int:pk>/images/<int:image_pk>/detected.png", masks, {"side": 1280}, name="run-detected"),
    path("runs/<int:pk>/images/<int:image_pk>/detected-small.png", masks, {"side": 480}, name="run-detected-small"),
]
