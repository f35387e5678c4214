"""Pooling a run's per-image values into estimates with intervals, and comparing its configurations."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from foveal.evaluation.columns import Reader, by_label, columns_of, store_columns
from foveal.evaluation.comparisons import Estimates, against_the_best, defined
from foveal.evaluation.declarations import Metric
from foveal.evaluation.models import Configuration, Run
from foveal.metrics.statistics import Columns, GroupBootstrap, Pool
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array

if TYPE_CHECKING:
    from foveal.evaluation.kind import RunKind


def summarise(run: Run, kind: "RunKind") -> dict[str, Any]:
    if not (images := run.scored_images()):
        failure = run.job.failures.first() if run.job else None
        raise FovealError("Every image failed." + (f" {failure.subject}: {failure.reason}" if failure else ""))
    store_columns(configurations := list(run.configurations.all()), images)
    columns = by_label(configurations)
    return summarise_columns(kind, configurations, columns, columns.groups, known={})


def summarise_columns(
    kind: "RunKind", configurations: Sequence[Configuration], read: Reader, groups: Array, known: Estimates
) -> dict[str, Any]:
    """`estimates[label][metric key]` has value, low, high, images and undefined.

    `comparisons[metric key]` sets each label but the ceilings against the best, for the metrics of the kind's tables.
    """
    bootstrap = GroupBootstrap(groups)
    labels = [each.label for each in configurations]
    new = _estimates(kind.metrics, [label for label in labels if label not in known], read, bootstrap, len(groups))
    estimates = {label: known.get(label) or new[label] for label in labels}
    rivals = {each.label: estimates[each.label] for each in configurations if kind.role_of(each.method) != "ceiling"}
    comparisons = against_the_best(kind.tabled_metrics(), rivals, read, bootstrap)
    return {"images": len(groups), "groups": int(groups.max()) + 1, "estimates": estimates, "comparisons": comparisons}


def _estimates(
    metrics: Mapping[str, Metric], labels: Collection[str], read: Reader, bootstrap: GroupBootstrap, images: int
) -> dict[str, dict[str, Any]]:
    sharing = defaultdict(list)  # Metrics that pool the same counts share the work.
    for metric in metrics.values():
        sharing[metric.counts or metric.key].append(metric)

    def questions() -> Iterator[tuple[list[Pool], Columns]]:
        for label in labels:
            arrays = read(label, metrics.values())
            yield from (([each.pool for each in group], columns_of(group[0], arrays)) for group in sharing.values())

    estimates: dict[str, dict[str, Any]] = {label: dict.fromkeys(metrics) for label in labels}
    asked = ((label, group) for label in labels for group in sharing.values())
    for (label, group), answers in zip(asked, bootstrap.pooled_each(questions()), strict=True):
        for metric, (value, low, high, used) in zip(group, answers, strict=True):
            counted = {"images": used, "undefined": images - used}
            estimates[label][metric.key] = defined(value=value, low=low, high=high) | counted
    return estimates


def report(run: Run) -> dict[str, Any]:
    """What `foveal run --json` prints."""
    estimates = run.summary.get("estimates", {})
    return {
        "run": run.pk,
        "images": run.entries.count(),
        "failed": run.job.failures.count() if run.job else 0,
        "simulated": run.simulated,
        "methods": {label: {key: each["value"] for key, each in row.items()} for label, row in estimates.items()},
        **run.summary.get("report", {}),
    }
