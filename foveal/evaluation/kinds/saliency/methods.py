"""Each method scores the cells of a case's grid, or returns None where it is undefined."""

from foveal import vision
from foveal.evaluation.declarations import Methods, Parameter
from foveal.evaluation.kinds.saliency.case import Case, CellScores
from foveal.vision.sara import centre_bias

METHODS = Methods()

ENTROPY_WEIGHT = Parameter("entropy_weight", 1.0, "The weight of SaRa's entropy term.", low=0, high=100)
CENTRE_WEIGHT = Parameter("centre_weight", 1.0, "The weight of SaRa's centre bias; 0 turns it off.", low=0, high=100)
DEPTH_WEIGHT = Parameter("depth_weight", 1.0, "The weight of SaRa's depth term.", low=0, high=100)


@METHODS.declare("sara", "Entropy of Itti's map in each cell, plus a centre bias.", ENTROPY_WEIGHT, CENTRE_WEIGHT)
def sara(case: Case, **weights: float) -> CellScores:
    ranking = vision.sara(case.pixels, None, case.grid.size, saliency=case.itti, **weights)
    return CellScores(ranking.scores, {"Entropy": ranking.entropy, "Centre bias": ranking.centre})


@METHODS.declare(
    "sara-depth",
    "SaRa, plus the share of each cell that is near the camera.",
    ENTROPY_WEIGHT,
    CENTRE_WEIGHT,
    DEPTH_WEIGHT,
    needs=("depth",),
)
def sara_depth(case: Case, **weights: float) -> CellScores | None:
    if case.depth is None:
        return None
    ranking = vision.sara(case.pixels, case.depth, case.grid.size, saliency=case.itti, **weights)
    return CellScores(
        ranking.scores, {"Entropy": ranking.entropy, "Centre bias": ranking.centre, "Depth": ranking.depth}
    )


@METHODS.declare("itti", "The mean of Itti's saliency map in each cell.")
def itti(case: Case) -> CellScores:
    return CellScores(case.grid.means(case.itti))


@METHODS.declare("centre", "Nearness to the centre, without looking at the image.", role="baseline")
def centre(case: Case) -> CellScores:
    return CellScores(centre_bias(case.grid.size))


@METHODS.declare("random", "A random score for each cell.", role="baseline")
def random(case: Case) -> CellScores:
    return CellScores(case.rng().random(case.grid.areas.shape))


@METHODS.declare("human", "One half of the participants, scored against the other half.", role="ceiling")
def human(case: Case) -> CellScores | None:
    return case.halves[0] if case.halves else None
