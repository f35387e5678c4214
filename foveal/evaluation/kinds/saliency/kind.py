from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from foveal.datasets.models import Dataset, Image
from foveal.datasets.selection import having
from foveal.evaluation import truth
from foveal.evaluation.declarations import Methods, Parameter, Preset
from foveal.evaluation.kind import Outcome, Query
from foveal.evaluation.kinds.saliency import map_measures
from foveal.evaluation.kinds.saliency.cells import explain_cells
from foveal.evaluation.kinds.saliency.measures import METRICS
from foveal.evaluation.kinds.saliency.methods import all_methods
from foveal.evaluation.kinds.saliency.pool import PoolClicks
from foveal.evaluation.kinds.saliency.scoring import Scorer
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.maps import uploads
from foveal.evaluation.maps.kind import MapKind
from foveal.evaluation.maps.sight import Sight
from foveal.evaluation.maps.sources import SEEDS
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.workers.stages import Stage

GRID = Parameter("grid", 9, "The number of cells along each side.", low=2, high=32, many=True)
AGAINST = Parameter(
    "against",
    "",
    "Which images to take. Each is scored against all that it has.",
    choices=[
        ("", "Those with clicks, or else with masks"),
        ("clicks", "Those with clicks"),
        ("masks", "Those with masks"),
    ],
)
GRID_SIZES = Preset("grid-size", "Grid size", ("sara", "centre", "random", "human"), {"grid": (4, 6, 8, 9, 12, 16)})
CENTRE_BIAS = Preset("centre-bias", "Centre bias on and off", GRID_SIZES.methods, {"centre_weight": (0, 1)})

MAPS, MASKS = "Maps against clicks", "Maps against masks"


class Saliency(MapKind):
    name = "saliency"
    title = "Saliency"
    description = "Score saliency maps, and their ranking of a grid's cells, against people's clicks and object masks."
    parameters = (GRID, truth.CLICKS, truth.OBJECTS, AGAINST, SEEDS, *uploads.PARAMETERS)
    metrics = METRICS
    leaderboard = ("spearman", "top_cell", "nss", "top_tier_share", "ceiling_share")
    tables = {
        MAPS: tuple(metric.key for metric in map_measures.MAP_METRICS),
        MASKS: tuple(metric.key for metric in map_measures.MASK_METRICS),
    }
    presets = (GRID_SIZES, CENTRE_BIAS)
    board_parameters = ("grid",)
    truth_parameters = ("clicks", "objects", "against")
    urls = "foveal.evaluation.kinds.saliency.urls"

    @property
    def methods(self) -> Methods:  # type: ignore[override]
        return all_methods()

    def needs_of(self, dataset: Dataset, parameters: Mapping[str, Any]) -> tuple[str, ...]:
        images = dataset.images.all()
        only_masks = not having(images, ["clicks"]).exists() and having(images, ["objects"]).exists()
        against = parameters.get("against") or ("masks" if only_masks else "clicks")
        return ("objects",) if against == "masks" else ("clicks",)

    def complete(self, dataset: Dataset, methods: list[str], parameters: dict[str, Any]) -> None:
        super().complete(dataset, methods, parameters)
        parameters["against"] = "clicks" if self.needs_of(dataset, parameters) == ("clicks",) else "masks"

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        if parameters["against"] == "masks":
            return truth.with_objects(images, parameters["objects"])
        return truth.with_chosen_clicks(images, parameters)

    def pin(self, run: Run) -> None:
        super().pin(run)
        truth.pin_objects(run)

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        freeze, *rest = super().stages(run)
        return [freeze, PoolClicks(run), *rest]

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
        scorer, methods = Scorer(Sight(run, entry)), self.methods
        for configuration in configurations:
            yield from scorer.outcomes(configuration, methods[configuration.method])

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        objects = run.pinned.get("objects", {})
        basis = self.basis(run, "clicks", run.pinned["sigma"], objects.get("set"), objects.get("version"))
        return {**super().extend_summary(run, summary), "basis": basis, "curves": map_measures.mean_curves(run)}

    def leaderboard_of(self, run: Run) -> tuple[str, ...]:
        return self.tables[MASKS] if run.parameters.get("against") == "masks" else self.leaderboard

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        context = dict(super().dashboard(run, query))
        if run.pinned["clicks"]["valid"]:
            context |= {
                "map_board": leaderboard(run, self, self.tables[MAPS]),
                "object_test": leaderboard(run, self, ["chi2_agreement"]),
                "image_test": leaderboard(run, self, ["top_tier_share", "beats_chance", "chi2", "cramers_v"]),
            }
        if run.summary["curves"]:
            board = leaderboard(run, self, self.tables[MASKS])
            context |= {"mask_board": board, "precision_recall": map_measures.precision_recall_chart(run, board.rows)}
        return context

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        tests = result.configuration.results.filter(image=entry.image).exclude(object=None).select_related("object")
        return {
            "cells": explain_cells(entry, result),
            "object_tests": tests.order_by("object_id"),
            "figures": [(each, result.values[key]) for key, each in self.metrics.items() if key in result.values],
        }


KIND = Saliency()
