"""Each method returns the ids of a scene's objects, most salient first, or None where it is undefined."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from foveal.evaluation.declarations import Methods, Parameter
from foveal.evaluation.kinds.object_rank.scene import Prediction, Scene
from foveal.evaluation.kinds.saliency import methods as saliency
from foveal.evaluation.kinds.saliency.case import Case, CellScores
from foveal.evaluation.kinds.saliency.kind import GRID
from foveal.evaluation.maps.sources import MAP, MAPS
from foveal.evaluation.maps.uploads import uploaded_order
from foveal.vision.ordering import DEFAULT_ALPHA, REDUCTIONS, cell_ranks_of

METHODS = Methods()

GRID_TO_MASK = (
    replace(GRID, default=8),
    Parameter(
        "threshold", 0.9, "T: the share of a cell that an object must cover to take its rank.", low=0, high=1, many=True
    ),
    Parameter(
        "reduction",
        "best",
        "How the ranks of an object's cells become one.",
        choices=[(name, name) for name in REDUCTIONS],
        many=True,
    ),
)
ALPHA = Parameter("alpha", DEFAULT_ALPHA, "The power of the area by which map-pow divides.", low=0, high=1, many=True)


def _by_cells(
    rank: Callable[..., CellScores | None],
    scene: Scene,
    case: Case,
    grid: int,
    threshold: float,
    reduction: str,
    **options: Any,
) -> list[int] | None:
    if (cells := rank(case, **options)) is None:
        return None
    ranks = cell_ranks_of(cells.ranks, scene.coverages(grid), threshold=threshold, reduction=reduction)
    return scene.ordered(-ranks, ties=scene.values(case.map(options["map"]), "mean"))


METHODS.declare(
    "sara", "Each object takes SaRa's ranks of the cells that it covers.", *GRID_TO_MASK, *saliency.SARA_PARAMETERS
)(partial(_by_cells, saliency.sara))
METHODS.declare(
    "sara-depth",
    "The same, with SaRa's depth term.",
    *GRID_TO_MASK,
    *saliency.SARA_PARAMETERS,
    saliency.DEPTH_WEIGHT,
    needs=("depth",),
)(partial(_by_cells, saliency.sara_depth))


@METHODS.declare("map-mean", "By the mean of a saliency map over each object.", MAP)
def map_mean(scene: Scene, case: Case, map: str) -> list[int]:
    return scene.ordered(scene.values(case.map(map), "mean"))


@METHODS.declare("map-max", "By the map's maximum.", MAP)
def map_max(scene: Scene, case: Case, map: str) -> list[int]:
    return scene.ordered(scene.values(case.map(map), "max"), ties=scene.values(case.map(map), "mean"))


@METHODS.declare("map-pow", "By the map's sum, divided by a power of the area.", MAP, ALPHA)
def map_pow(scene: Scene, case: Case, map: str, alpha: float) -> list[int]:
    return scene.ordered(scene.values(case.map(map), "mean") * scene.areas ** (1 - alpha))


@METHODS.declare("uploaded", "Your own objects and order, from rank maps or scored COCO results.", by_default=False)
def uploaded(scene: Scene, case: Case) -> Prediction:
    return Prediction(*uploaded_order(case.sight.run, case.image))


@METHODS.declare("centre", MAPS["centre"].description, role="baseline")
def centre(scene: Scene, case: Case) -> list[int]:
    return map_mean(scene, case, "centre")


@METHODS.declare("size", "The largest object first.", role="baseline")
def size(scene: Scene, case: Case) -> list[int]:
    return scene.ordered(scene.areas)


@METHODS.declare("random", "A random order.", role="baseline")
def random(scene: Scene, case: Case) -> list[int]:
    return scene.ordered(case.rng().random(len(scene.areas)))


@METHODS.declare("human", "One half of the participants or annotators, scored against the other half.", role="ceiling")
def human(scene: Scene, case: Case) -> list[int] | None:
    return halves[0] if (halves := scene.halves(case.seed)) else None


def _by_map(name: str, scene: Scene, case: Case, alpha: float, **_: Any) -> list[int]:
    return map_pow(scene, case, name, alpha)


def all_methods() -> Methods:
    """Those above, and every other map under its own name."""
    of_maps = (
        replace(
            each,
            description=f"As map-pow, with the map {name}.",
            function=partial(_by_map, name),
            parameters=(*each.parameters, ALPHA),
            by_default=False,
        )
        for name, each in MAPS.items()
    )
    return METHODS.joined(of_maps)
