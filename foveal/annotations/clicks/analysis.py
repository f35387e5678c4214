"""What a study's clicks say about its participants: devices, times, centre bias, and whether there are enough."""

from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import Avg, Count, F, QuerySet
from django.db.models.functions import Floor, Least

from foveal.annotations.clicks.models import Click, Study
from foveal.annotations.clicks.queries import tally, valid_clicks
from foveal.metrics.reliability import split_half, split_t_test
from foveal.platform.charts import Chart, axis
from foveal.vision.arrays import Array

TIME_STEP_MS, TIME_STEPS = 250, 40
SAMPLED_IMAGES, SAMPLED_CLICKS, SPLITS = 40, 50_000, 3
CURVE_CLICKS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
FRAME = (900, 1600)


def analyse(study: Study) -> dict[str, Any]:
    clicks = valid_clicks().filter(source=study.source_id)
    return {
        "tally": tally(study.source.clicks.all()),
        "centre": clicks.aggregate(across=Avg(F("x") / F("image__width")), down=Avg(F("y") / F("image__height"))),
        "devices": _devices(study),
        "times": _times(study, clicks),
        **_enough(study, clicks),
    }


def points_in_frame(study: Study) -> Array:
    """The latest clicks, with each image stretched to FRAME."""
    clicks = valid_clicks().filter(source=study.source_id).order_by("-pk")
    shares = clicks.values_list(F("x") / F("image__width"), F("y") / F("image__height"))[:SAMPLED_CLICKS]
    return np.array(list(shares), float).reshape(-1, 2) * FRAME[::-1]


def _devices(study: Study) -> Chart:
    counts = dict(study.participations.values_list("device").annotate(Count("pk")).order_by("device"))
    shares = [f"{count / sum(counts.values()):.0%}" for count in counts.values()]
    trace = {"type": "bar", "x": list(counts), "y": list(counts.values()), "text": shares}
    return Chart("Devices", "Of everyone who began.", [trace], {"yaxis": axis("Participants")}, study.source.simulated)


def _times(study: Study, clicks: QuerySet[Click]) -> Chart:
    steps = clicks.annotate(step=Least(Floor(F("time_ms") / TIME_STEP_MS), float(TIME_STEPS)))
    counts = dict(steps.values_list("step").annotate(Count("pk")).order_by("step"))
    seconds = TIME_STEP_MS / 1000
    trace = {
        "type": "bar",
        "x": [(step + 0.5) * seconds for step in counts],
        "y": list(counts.values()),
        "width": seconds,
    }
    layout = {"xaxis": axis("Seconds from onset"), "yaxis": axis("Clicks")}
    caption = f"Valid clicks. The last bar holds all from {TIME_STEPS * seconds:.0f} s."
    return Chart("Time to click", caption, [trace], layout, study.source.simulated)


def _enough(study: Study, clicks: QuerySet[Click]) -> dict[str, Any]:
    stimuli = list(
        study.stimuli.filter(valid__gte=CURVE_CLICKS[0])
        .select_related("image")
        .order_by("image__pixel_hash")[:SAMPLED_IMAGES]
    )
    if not stimuli:
        return {}
    rows = defaultdict(list)
    for image_id, x, y in (
        clicks.filter(image__in=[each.image_id for each in stimuli]).order_by("pk").values_list("image", "x", "y")
    ):
        rows[image_id].append((x, y))
    images = [(np.array(rows[each.image_id]), each.image.shape) for each in stimuli if each.image_id in rows]
    # Every image has this many, so that the curve's points compare the same images.
    most = min(len(points) for points, _ in images)
    sizes, rng = [*(size for size in CURVE_CLICKS if size < most), most], np.random.default_rng(0)
    sigma = study.dataset.click_sigma
    curve = [
        float(np.nanmean([split_half(*image, clicks=size, sigma=sigma, rng=rng) for image in images * SPLITS]))
        for size in sizes
    ]
    tests = np.array([split_t_test(points, rng) for points, _ in images])
    trace = {"type": "scatter", "mode": "lines+markers", "x": sizes, "y": curve}
    layout = {
        "xaxis": axis("Clicks per image"),
        "yaxis": axis("Split-half r", range=[min(0, *curve), 1], hoverformat=".2f"),
    }
    caption = f"Correlation between the maps of two random halves, over {len(images)} images. Higher is better."
    return {
        "reliability": Chart("Agreement between halves", caption, [trace], layout, study.source.simulated),
        "split_half": curve[-1],
        "tested": int(np.isfinite(tests).sum()),
        "passed": int((tests >= 0.05).sum()),
    }
