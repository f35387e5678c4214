"""Pooling a run's per-image values into estimates with intervals, and comparing its configurations."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from foveal.datasets.grouping import independent_groups
from foveal.datasets.models import Image
from foveal.evaluation.comparisons import Rows, columns_of, compare, defined
from foveal.evaluation.declarations import Metric
from foveal.evaluation.models import Configuration, Run
from foveal.metrics.statistics import GroupBootstrap
from foveal.platform.errors import FovealError

if TYPE_CHECKING:
    from foveal.evaluation.kind import RunKind


def summarise(run: Run, kind: "RunKind") -> dict[str, Any]:
    images = scored_images(run)
    if not images:
        failure = run.job.failures.first() if run.job else None
        raise FovealError("Every image failed." + (f" {failure.subject}: {failure.reason}" if failure else ""))
    configurations = list(run.configurations.all())
    rows = {each.label: rows_of(each, images) for each in configurations}
    ceilings = [each.label for each in configurations if kind.role_of(each.method) == "ceiling"]
    return summarise_rows(kind, images, rows, ceilings)


def summarise_rows(
    kind: "RunKind", images: Sequence[Image], rows: Mapping[str, Rows], ceilings: Collection[str]
) -> dict[str, Any]:
    """`estimates[label][metric key]` has value, low, high, images and undefined.

    `comparisons[metric key]` sets each label but the ceilings against the best, for the metrics of the kind's tables.
    """
    groups = independent_groups(images)
    bootstrap, comparisons = GroupBootstrap(groups), {}
    estimates = {label: estimate_all(kind.metrics.values(), values, bootstrap) for label, values in rows.items()}
    keys = dict.fromkeys(chain(kind.leaderboard, *kind.all_tables().values()))
    for metric in (kind.metrics[key] for key in keys if kind.metrics[key].better):
        values = {label: row[metric.key]["value"] for label, row in estimates.items() if label not in ceilings}
        ranked = sorted(
            (label for label in values if values[label] is not None),
            key=values.__getitem__,
            reverse=metric.better == "higher",
        )
        comparisons[metric.key] = compare(metric, rows, [(label, ranked[0]) for label in ranked[1:]], bootstrap)
    return {"images": len(images), "groups": int(groups.max()) + 1, "estimates": estimates, "comparisons": comparisons}


def scored_images(run: Run) -> list[Image]:
    return list(Image.objects.filter(pk__in=run.entries.filter(scored=True).values("image")).order_by("path"))


def rows_of(configuration: Configuration, images: Sequence[Image]) -> Rows:
    by_image = dict(configuration.results.filter(object=None).values_list("image", "values"))
    return [by_image.get(image.pk, {}) for image in images]


def estimate_all(metrics: Collection[Metric], rows: Rows, bootstrap: GroupBootstrap) -> dict[str, dict[str, Any]]:
    """By key. Metrics that pool the same counts share the work."""
    sharing, estimates = defaultdict(list), {}
    for metric in metrics:
        sharing[metric.counts or metric.key].append(metric)
    for group in sharing.values():
        pooled = bootstrap.pooled_each([metric.pool for metric in group], *columns_of(group[0], rows))
        for metric, (value, low, high, images) in zip(group, pooled, strict=True):
            counted = {"images": images, "undefined": len(rows) - images}
            estimates[metric.key] = defined(value=value, low=low, high=high) | counted
    return {metric.key: estimates[metric.key] for metric in metrics}


def estimates_of(run: Run) -> dict[str, dict[str, Any]]:
    """By label, in the order of the launch, which PostgreSQL's JSON does not keep."""
    stored = run.summary.get("estimates", {})
    return {each.label: stored[each.label] for each in run.configurations.all() if each.label in stored}


def report(run: Run) -> dict[str, Any]:
    """What `foveal run --json` prints."""
    estimates = estimates_of(run)
    return {
        "run": run.pk,
        "images": run.entries.count(),
        "failed": run.job.failures.count() if run.job else 0,
        "simulated": run.simulated,
        "methods": {label: {key: each["value"] for key, each in row.items()} for label, row in estimates.items()},
        **run.summary.get("report", {}),
    }
