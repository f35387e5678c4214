"""The metrics that read a whole map: against clicks, and against the mask of an image's objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from foveal.evaluation.columns import by_label, columns_of
from foveal.evaluation.curves import POINTS, SCALE, pack_curve, peak_of_mean
from foveal.evaluation.declarations import Metric
from foveal.evaluation.leaderboard import ROLE_COLOURS, Row
from foveal.evaluation.models import Run
from foveal.metrics.masks import MaskScores
from foveal.platform.charts import Chart, axis, chart_text
from foveal.platform.exports import as_table, register_export
from foveal.platform.tables import Table

CURVES = ("precision", "recall", "f", "e")
MAX_CHARTED = 12

MAP_METRICS = (
    Metric("nss", "NSS", "The map's value at the clicks, in standard deviations above its mean. Chance is 0."),
    Metric("auc", "AUC", "How well the map tells clicked pixels from the rest (Judd). Chance is 0.5.", style=".3f"),
    Metric(
        "sauc", "Shuffled AUC", "AUC against other images' clicks, so that a centre bias earns nothing.", style=".3f"
    ),
    Metric("cc", "CC", "Pearson's correlation between the map and the density of the clicks."),
    Metric("sim", "SIM", "How much the map and the density overlap, each summing to 1."),
    Metric("kl", "KL", "The divergence of the map from the density, in nats.", "lower"),
    Metric("info_gain", "Information gain", "Bits per click by which the map beats the other images' density."),
)
MASK_METRICS = (
    Metric(
        "max_f", "Max F", "F with β² = 0.3, at the best threshold for all images.", pool=peak_of_mean, curve="f_curve"
    ),
    Metric("adaptive_f", "Adaptive F", "F at a threshold of twice the map's mean."),
    Metric("weighted_f", "Weighted F", "F without a threshold, in which errors far from the object weigh more."),
    Metric("s_measure", "S-measure", "How far the map's structure is that of the mask."),
    Metric(
        "max_e",
        "Max E",
        "Enhanced alignment, at the best threshold for all images.",
        pool=peak_of_mean,
        curve="e_curve",
    ),
    Metric("mask_mae", "MAE", "The mean absolute difference between the map and the mask.", "lower", style=".3f"),
    Metric("grid_f", "Grid F", "F of the better half of the cells against the cells that the mask touches."),
)
MORE_MASK_METRICS = (
    Metric("precision", "Precision", "The share of pixels above twice the map's mean that are on the mask."),
    Metric("recall", "Recall", "The share of the mask that is above twice the map's mean."),
    Metric("mean_e", "Mean E", "Enhanced alignment, averaged over thresholds."),
    Metric("adaptive_e", "Adaptive E", "Enhanced alignment at a threshold of twice the map's mean."),
    Metric("grid_precision", "Grid precision", "The share of the better half of the cells that the mask touches."),
    Metric("grid_recall", "Grid recall", "The share of the cells that the mask touches which are in the better half."),
)


def mask_values(scores: MaskScores) -> dict[str, Any]:
    return scores.values | {f"{name}_curve": pack_curve(getattr(scores, name)) for name in CURVES}


def worst_mask_values() -> dict[str, Any]:
    zeros = {metric.key: float(metric.better == "lower") for metric in (*MASK_METRICS, *MORE_MASK_METRICS)}
    return zeros | {f"{name}_curve": pack_curve(np.zeros(POINTS)) for name in CURVES}


def mean_curves(run: Run) -> dict[str, dict[str, list[float]]]:
    """By label, the mean precision and recall at each threshold, highest first."""
    columns, curves = by_label(run.configurations.all()), {}
    wanted = [Metric(name, "", "", curve=f"{name}_curve") for name in CURVES[:3]]
    for label in columns.configurations:
        arrays = columns(label, wanted)
        if "recall_curve" in arrays:
            sums = {each.key: np.nansum(columns_of(each, arrays), axis=1) for each in wanted}
            curves[label] = {name: (each[:-1] / each[-1] / SCALE).round(4).tolist() for name, each in sums.items()}
    return curves


def precision_recall_chart(run: Run, rows: Sequence[Row]) -> Chart:
    curves = run.summary["curves"]
    traces = [
        {"type": "scatter", "mode": "lines", "name": chart_text(row.label)}
        | {"x": curves[row.label]["recall"], "y": curves[row.label]["precision"]}
        | (
            {}
            if row.role == "method"
            else {"line": {"color": ROLE_COLOURS[row.role], "dash": ("dash", "dot")[index % 2]}}
        )
        for index, row in enumerate(rows[:MAX_CHARTED])
        if row.label in curves
    ]
    layout = {"xaxis": axis("Recall", range=[0, 1]), "yaxis": axis("Precision", range=[0, 1]), "height": 400}
    caption = f"Means over the images at each of {POINTS} thresholds, for up to {MAX_CHARTED} of the best rows."
    return Chart("Precision and recall", caption, traces, layout | {"showlegend": True}, run.simulated)


def curves_table(run: Run) -> Table:
    rows = (
        (label, POINTS - 1 - index, *point)
        for label, curves in run.summary.get("curves", {}).items()
        for index, point in enumerate(zip(*(curves[name] for name in CURVES[:3]), strict=True))
    )
    return Table(["method", "threshold", *CURVES[:3]], rows)


register_export(
    Run, "curves", "Precision–recall curves", as_table(curves_table), lambda run: bool(run.summary.get("curves"))
)
