"""Each method scores the cells of a case's grid, or returns None where it is undefined."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from foveal import vision
from foveal.evaluation.declarations import Methods, Parameter
from foveal.evaluation.kinds.saliency.case import Case, CellScores, click_scores
from foveal.evaluation.maps.sources import MAP, MAPS
from foveal.vision.sara import centre_bias

METHODS = Methods()


def _weight(name: str, help: str) -> Parameter:
    return Parameter(f"{name}_weight", 1.0, help, low=0, high=100, many=True)


SARA_PARAMETERS = (
    MAP,
    _weight("entropy", "The weight of SaRa's entropy term."),
    _weight("centre", "The weight of SaRa's centre bias; 0 turns it off."),
)
DEPTH_WEIGHT = _weight("depth", "The weight of SaRa's depth term.")


@METHODS.declare("sara", "Entropy of a saliency map in each cell, plus a centre bias.", *SARA_PARAMETERS)
def sara(case: Case, map: str, **weights: float) -> CellScores:
    ranking = vision.sara(case.pixels, None, case.grid.size, saliency=case.map(map), **weights)
    return CellScores(ranking.scores, {"Entropy": ranking.entropy, "Centre bias": ranking.centre})


@METHODS.declare(
    "sara-depth",
    "SaRa, plus the share of each cell that is near the camera.",
    *SARA_PARAMETERS,
    DEPTH_WEIGHT,
    needs=("depth",),
)
def sara_depth(case: Case, map: str, **weights: float) -> CellScores | None:
    if case.depth is None:
        return None
    ranking = vision.sara(case.pixels, case.depth, case.grid.size, saliency=case.map(map), **weights)
    return CellScores(
        ranking.scores, {"Entropy": ranking.entropy, "Centre bias": ranking.centre, "Depth": ranking.depth}
    )


@METHODS.declare("centre", MAPS["centre"].description, role="baseline")
def centre(case: Case) -> CellScores:
    return CellScores(centre_bias(case.grid.size), map=case.map("centre"))


@METHODS.declare("random", "A random score for each cell.", role="baseline")
def random(case: Case) -> CellScores:
    return CellScores(case.rng().random(case.grid.areas.shape))


@METHODS.declare("human", "One half of the participants, scored against the other half.", role="ceiling")
def human(case: Case) -> CellScores | None:
    if not (halves := case.sight.halves(case.seed)):
        return None
    field = vision.density(halves[0], case.image.shape, sigma=case.sight.sigma, dtype=np.float32)
    return replace(click_scores(halves[0], case.grid, case.sight.sigma), map=field * (255 / field.max()))


def cell_means(name: str, case: Case, **_: Any) -> CellScores:
    return CellScores(case.grid.means(case.map(name)), map=case.map(name))


def all_methods() -> Methods:
    """Those above, and every other map by its mean in each cell."""
    return METHODS.joined(replace(each, function=partial(cell_means, name)) for name, each in MAPS.items())
