"""Paired comparisons between configurations that were scored on the same images."""

from collections.abc import Mapping, Sequence
from math import isfinite, nan
from typing import Any

import numpy as np

from foveal.evaluation.curves import unpack_curves
from foveal.evaluation.declarations import Metric
from foveal.metrics.statistics import GroupBootstrap, holm
from foveal.vision.arrays import Array

Rows = Sequence[Mapping[str, Any]]


def columns_of(metric: Metric, rows: Rows) -> list[Array]:
    """What the metric's `pool` takes the sums of, with NaN where it is undefined."""
    if metric.curve:
        return [*unpack_curves([row.get(metric.curve) for row in rows]).T, np.ones(len(rows))]
    columns = [np.array([row.get(key, nan) for row in rows], float) for key in metric.counts or [metric.key]]
    return columns if metric.counts else [*columns, np.ones(len(rows))]


def compare(
    metric: Metric, rows: Mapping[str, Rows], pairs: Sequence[tuple[str, str]], bootstrap: GroupBootstrap
) -> list[dict[str, Any]]:
    """One minus the other for each pair of labels, on the images where both are defined.

    `rows` holds each label's values in the order of the bootstrap's groups. Holm's correction is over these pairs.
    """
    columns = {label: columns_of(metric, rows[label]) for label in {label for pair in pairs for label in pair}}
    tests = [bootstrap.paired(metric.pool, columns[one], columns[other]) for one, other in pairs]
    corrected = holm(np.array([test.p for test in tests]))
    return [
        {"one": one, "other": other, "images": test.items}
        | defined(difference=test.value, low=test.low, high=test.high, p=test.p, p_holm=float(p_holm))
        for (one, other), test, p_holm in zip(pairs, tests, corrected, strict=True)
    ]


def defined(**figures: float) -> dict[str, float | None]:
    return {name: figure if isfinite(figure) else None for name, figure in figures.items()}
