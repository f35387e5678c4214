"""Paired comparisons between configurations that were scored on the same images."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import isfinite
from typing import Any

import numpy as np

from foveal.evaluation.columns import Reader, columns_of
from foveal.evaluation.declarations import Metric
from foveal.metrics.statistics import Columns, GroupBootstrap, Pool, holm

Estimates = Mapping[str, Mapping[str, Mapping[str, Any]]]
"""By label and metric key."""
Comparisons = dict[str, list[dict[str, Any]]]
"""By metric key."""


def against_the_best(
    metrics: Collection[Metric], estimates: Estimates, read: Reader, bootstrap: GroupBootstrap
) -> Comparisons:
    """For each metric that has a better direction, every label against the best one, in the order of their values."""
    orders = {}
    for metric in (each for each in metrics if each.better):
        values = {label: value for label, row in estimates.items() if (value := row[metric.key]["value"]) is not None}
        orders[metric] = sorted(values, key=values.__getitem__, reverse=metric.better == "higher")
    return compare(orders, read, bootstrap)


def compare(orders: Mapping[Metric, Sequence[str]], read: Reader, bootstrap: GroupBootstrap) -> Comparisons:
    """Each of a metric's later labels minus its first, on the images where both are defined.

    Holm's correction is over the pairs of one metric.
    """
    as_first, as_later = defaultdict[str, list[Metric]](list), defaultdict[str, list[Metric]](list)
    for metric, labels in orders.items():
        for index, label in enumerate(labels if len(labels) > 1 else ()):
            (as_later if index else as_first)[label].append(metric)
    firsts = {label: read(label, metrics) for label, metrics in as_first.items()}

    def questions() -> Iterator[tuple[Pool, Columns, Columns]]:
        for label, metrics in as_later.items():
            arrays = read(label, metrics)
            for each in metrics:
                yield each.pool, columns_of(each, arrays), columns_of(each, firsts[orders[each][0]])

    asked = ((metric, label) for label, metrics in as_later.items() for metric in metrics)
    answers, comparisons = dict(zip(asked, bootstrap.paired_each(questions()), strict=True)), {}
    for metric, labels in orders.items():
        tests = [answers[metric, label] for label in labels[1:]]
        comparisons[metric.key] = [
            {"one": label, "other": labels[0], "images": test.items}
            | defined(difference=test.value, low=test.low, high=test.high, p=test.p, p_holm=float(p_holm))
            for label, test, p_holm in zip(labels[1:], tests, holm(np.array([each.p for each in tests])), strict=True)
        ]
    return comparisons


def defined(**figures: float) -> dict[str, float | None]:
    return {name: figure if isfinite(figure) else None for name, figure in figures.items()}
