"""What a study's clicks say about its participants: devices, times, centre bias, and whether there are enough."""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from foveal.annotations.clicks.models import ClickSource, Study
from foveal.annotations.clicks.progress import headcount
from foveal.annotations.clicks.queries import points_by_image, tally_sources, valid_clicks
from foveal.metrics.reliability import split_half, split_t_test
from foveal.platform.charts import Chart, axis
from foveal.vision.arrays import Array

TIME_STEP_MS, TIME_STEPS = 250, 40
SAMPLED_IMAGES, SAMPLED_CLICKS, SPLITS = 40, 10_000, 40
CURVE_CLICKS = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
FRAME = (900, 1600)


def analyse(study: Study) -> dict[str, Any]:
    counted, latest = tally_sources(ClickSource.objects.filter(pk=study.source_id)), _latest(study)
    return {
        "tally": counted,
        "sampled": len(latest) if len(latest) < counted.valid else None,
        "centre": {"across": float(latest[:, 0].mean()), "down": float(latest[:, 1].mean())} if len(latest) else {},
        "devices": _devices(study),
        "times": _times(study, latest[:, 2]),
        **_enough(study),
    }


def points_in_frame(study: Study) -> Array:
    """The latest clicks, with each image stretched to FRAME."""
    return np.asarray(_latest(study)[:, :2] * FRAME[::-1])


def _latest(study: Study) -> Array:
    """Rows of x and y, as shares of the image's size, and the time."""
    clicks = valid_clicks().filter(source=study.source_id).order_by("-pk")
    rows = clicks.values_list("x", "y", "time_ms", "image__width", "image__height")[:SAMPLED_CLICKS]
    x, y, time_ms, width, height = np.array(list(rows), float).reshape(-1, 5).T
    return np.column_stack([x / width, y / height, time_ms])


def _devices(study: Study) -> Chart:
    counts = Counter[str]()
    for group in sorted(headcount(study), key=lambda group: group.device):
        counts[group.device] += group.people
    shares = [f"{count / sum(counts.values()):.0%}" for count in counts.values()]
    trace = {"type": "bar", "x": list(counts), "y": list(counts.values()), "text": shares}
    return Chart("Devices", "Of everyone who began.", [trace], {"yaxis": axis("Participants")}, study.source.simulated)


def _times(study: Study, times_ms: Array) -> Chart:
    steps, counts = np.unique(np.minimum(times_ms // TIME_STEP_MS, TIME_STEPS), return_counts=True)
    seconds = TIME_STEP_MS / 1000
    trace = {"type": "bar", "x": ((steps + 0.5) * seconds).tolist(), "y": counts.tolist(), "width": seconds}
    layout = {"xaxis": axis("Seconds from onset"), "yaxis": axis("Clicks")}
    caption = f"Valid clicks. The last bar holds all from {TIME_STEPS * seconds:.0f} s."
    return Chart("Time to click", caption, [trace], layout, study.source.simulated)


def _enough(study: Study) -> dict[str, Any]:
    stimuli = list(
        study.stimuli.filter(valid__gte=CURVE_CLICKS[0])
        .select_related("image")
        .order_by("image__pixel_hash")[:SAMPLED_IMAGES]
    )
    if not stimuli:
        return {}
    points = points_by_image(study.source_id, [each.image_id for each in stimuli])
    images = tuple((points[each.image_id].tobytes(), each.image.shape) for each in stimuli if each.image_id in points)
    sizes, curve, tests = _reliability(images, study.dataset.click_sigma)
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


@lru_cache(maxsize=4)
def _reliability(
    packed: tuple[tuple[bytes, tuple[int, int]], ...], sigma: float
) -> tuple[list[int], list[float], Array]:
    """The split-half curve and each image's p. The points come as bytes, so that the same ones are worked on once."""
    images = [(np.frombuffer(points).reshape(-1, 2), shape) for points, shape in packed]
    # Every image has this many, so that the curve's points compare the same images.
    most = min(len(points) for points, _ in images)
    sizes, rng = [*(size for size in CURVE_CLICKS if size < most), most], np.random.default_rng(0)
    splits = images * -(-SPLITS // len(images))
    curve = [
        float(np.nanmean([split_half(*image, clicks=size, sigma=sigma, rng=rng) for image in splits])) for size in sizes
    ]
    return sizes, curve, np.array([split_t_test(points, rng) for points, _ in images])
