"""The metrics of a saliency run, and how one image's values of them are worked out."""

from collections.abc import Sequence
from math import isnan, nan

from foveal import metrics
from foveal.evaluation.declarations import Metric, Metrics
from foveal.evaluation.kinds.saliency.case import CellScores
from foveal.evaluation.kinds.saliency.map_measures import MAP_METRICS, MASK_METRICS, MORE_MASK_METRICS
from foveal.vision import Grid

ALPHA = 0.05

METRICS = Metrics(
    Metric("spearman", "Spearman ρ", "Rank correlation between the cells' scores and their click counts."),
    Metric("top_cell", "Top cell", "How often the cell ranked first is the one with the most clicks.", style=".0%"),
    Metric(
        "top_tier_share",
        "Clicks in the top tier",
        "The share of clicks in the best quarter of the cells. Chance is about 25%.",
        style=".0%",
    ),
    Metric(
        "ceiling_share",
        "Share of the ceiling",
        "Spearman ρ against half the participants, as a share of what the other half reaches.",
        counts=("half_spearman", "human_spearman"),
        style=".0%",
    ),
    Metric(
        "chi2_agreement",
        "Objects that agree",
        "The share of objects whose cells' tiers do not differ from the clicks' tiers at α = 0.05.",
        counts=("objects_agreeing", "objects_tested"),
        style=".0%",
    ),
    Metric(
        "beats_chance",
        "Beats chance",
        "The share of images whose top tier has more clicks than chance would give (one-sided binomial, α = 0.05).",
        style=".0%",
    ),
    Metric("chi2", "χ²", "Clicks per tier against the tiers' areas. A wrong method scores high too.", "", style=".1f"),
    Metric("chi2_p", "p of χ²", "The chance of so large a χ² if clicks ignored the tiers.", "", style=".2g"),
    Metric("cramers_v", "Cramér's V", "χ² scaled from 0 to 1, so that it does not grow with the clicks.", ""),
    *MAP_METRICS,
    *MASK_METRICS,
    *MORE_MASK_METRICS,
)
"""A declared function takes the map and the n × 2 clicks."""


def agreement(grid: Grid, predicted: CellScores, clicks: CellScores, halves: Sequence[CellScores]) -> dict[str, float]:
    test = metrics.tier_chi2(predicted.tiers, clicks.scores, grid.areas)
    values = {
        "spearman": metrics.spearman(predicted.scores, clicks.scores),
        "top_cell": metrics.top_cell(predicted.ranks, clicks.scores),
        "top_tier_share": test.top_tier_share,
        "beats_chance": nan if isnan(test.binomial_p) else test.binomial_p < ALPHA,
        "chi2": test.chi2,
        "chi2_p": test.p,
        "cramers_v": test.cramers_v,
    }
    return values | (_ceiling_share(metrics.spearman(predicted.scores, halves[1].scores), halves) if halves else {})


def _ceiling_share(own: float, halves: Sequence[CellScores]) -> dict[str, float]:
    human = metrics.spearman(halves[0].scores, halves[1].scores)
    return {"half_spearman": own, "human_spearman": human, "ceiling_share": own / human if human > 0 else nan}


def worst_agreement(clicks: CellScores, halves: Sequence[CellScores], objects: int) -> dict[str, float]:
    values = {
        "spearman": metrics.spearman(-clicks.scores, clicks.scores),
        "top_cell": 0,
        "top_tier_share": 0,
        "beats_chance": 0,
    }
    return values | object_agreement([0.0] * objects) | (_ceiling_share(-1, halves) if halves else {})


def object_agreement(p_values: list[float]) -> dict[str, float]:
    if not p_values:
        return {}
    agreeing = sum(p >= ALPHA for p in p_values)
    return {"objects_tested": len(p_values), "objects_agreeing": agreeing, "chi2_agreement": agreeing / len(p_values)}
