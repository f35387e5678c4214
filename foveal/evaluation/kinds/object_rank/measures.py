"""The metrics of an object-rank run."""

from collections.abc import Sequence

from foveal.evaluation.declarations import Metric, Metrics
from foveal.metrics import object_rank_scores
from foveal.vision.arrays import Array, Mask

METRICS = Metrics(
    Metric(
        "sa_sor", "SA-SOR", "Correlation with the true order, in which a missed object costs. Chance is 0.", style=".3f"
    ),
    Metric(
        "sor", "SOR", "Rank correlation over the matched objects only, from 0 to 1. Chance is about 0.5.", style=".3f"
    ),
    Metric("ras", "RAS", "The share of true objects that are found and hold their true position.", style=".3f"),
    Metric("mae", "MAE", "The mean absolute difference between the rank maps.", "lower", style=".3f"),
    Metric(
        "mae_binary", "Binary MAE", "The share of pixels that are salient in one rank map only.", "lower", style=".3f"
    ),
    Metric("sor_avg", "SOR (mean)", "SOR with each true object valued by the predicted rank map's mean.", style=".3f"),
    Metric(
        "sor_max", "SOR (max)", "SOR with each true object valued by the predicted rank map's maximum.", style=".3f"
    ),
    Metric("sor_pow", "SOR (pow)", "SOR with each true object valued by that map's sum over area^0.3.", style=".3f"),
)
"""A declared function takes the true masks and the predicted ones, each with the most salient first."""


def order_values(true: Sequence[Mask], predicted: Sequence[Mask], rank_map: Array | None = None) -> dict[str, float]:
    return object_rank_scores(true, predicted, rank_map=rank_map) | METRICS.measure(true, predicted) if true else {}


def worst_values(true_objects: int) -> dict[str, float]:
    """Only the metrics that are defined with so many true objects."""
    of_order = {"sa_sor": -1.0, "sor_avg": 0.0, "sor_max": 0.0, "sor_pow": 0.0} if true_objects > 1 else {}
    return {"sor": 0.0, "ras": 0.0, "mae": 1.0, "mae_binary": 1.0, **of_order} | METRICS.worst() if true_objects else {}
