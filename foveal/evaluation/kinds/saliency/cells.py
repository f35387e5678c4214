"""Each cell's score, explained."""

from dataclasses import dataclass

import numpy as np

from foveal.evaluation.kinds.saliency.case import click_scores
from foveal.evaluation.models import Result, RunImage
from foveal.evaluation.truth import frozen_clicks
from foveal.vision import Grid, tiers


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    rank: int
    tier: int
    score: float
    terms: list[tuple[str, float]]
    clicks: int
    click_rank: int


def explain_cells(entry: RunImage, result: Result) -> list[Cell]:
    """In reading order; empty where the method is undefined on the image."""
    if "ranks" not in (detail := result.detail):
        return []
    size = result.configuration.parameters["grid"]
    clicks = click_scores(frozen_clicks(entry)[0], Grid(entry.image.shape, size), entry.run.pinned["sigma"])
    return [
        Cell(
            row=index // size + 1,
            column=index % size + 1,
            rank=detail["ranks"][index],
            tier=tier,
            score=detail["scores"][index],
            terms=[(name, values[index]) for name, values in detail["terms"]],
            clicks=int(clicks.scores.flat[index]),
            click_rank=int(clicks.ranks.flat[index]),
        )
        for index, tier in enumerate(tiers(np.array(detail["ranks"])).tolist())
    ]
