"""Pooling a run's per-image values into estimates with intervals."""

from collections.abc import Iterable, Mapping, Sequence
from math import isfinite, nan
from typing import Any

import numpy as np

from foveal.datasets.grouping import independent_groups
from foveal.datasets.models import Image
from foveal.evaluation.declarations import Metric
from foveal.evaluation.models import Run
from foveal.metrics.statistics import GroupBootstrap
from foveal.platform.errors import FovealError


def summarise(run: Run, metrics: Iterable[Metric]) -> dict[str, Any]:
    """`estimates[configuration label][metric key]` has value, low, high, images and undefined."""
    images = list(Image.objects.filter(pk__in=run.entries.filter(scored=True).values("image")).order_by("path"))
    if not images:
        failure = run.job.failures.first() if run.job else None
        raise FovealError("Every image failed." + (f" {failure.subject}: {failure.reason}" if failure else ""))
    groups = independent_groups(images)
    bootstrap, estimates = GroupBootstrap(groups), {}
    for configuration in run.configurations.all():
        by_image = dict(configuration.results.filter(object=None).values_list("image", "values"))
        rows = [by_image.get(image.pk, {}) for image in images]
        estimates[configuration.label] = {metric.key: estimate(metric, rows, bootstrap) for metric in metrics}
    return {"images": len(images), "groups": int(groups.max()) + 1, "estimates": estimates}


def estimate(metric: Metric, rows: Sequence[Mapping[str, float]], bootstrap: GroupBootstrap) -> dict[str, Any]:
    columns = [np.array([row.get(key, nan) for row in rows]) for key in metric.counts or [metric.key]]
    *figures, images = bootstrap.pooled(metric.pool, *columns) if metric.counts else bootstrap.mean(*columns)
    value, low, high = (figure if isfinite(figure) else None for figure in figures)
    return {"value": value, "low": low, "high": high, "images": images, "undefined": len(rows) - images}


def report(run: Run) -> dict[str, Any]:
    """What `foveal run --json` prints."""
    estimates = run.summary.get("estimates", {})
    return {
        "run": run.pk,
        "images": run.entries.count(),
        "failed": run.job.failures.count() if run.job else 0,
        "simulated": run.simulated,
        "methods": {label: {key: each["value"] for key, each in row.items()} for label, row in estimates.items()},
    }
