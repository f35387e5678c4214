from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet

from foveal import metrics
from foveal.datasets.models import Image
from foveal.evaluation import truth
from foveal.evaluation.declarations import SEED, Parameter
from foveal.evaluation.kind import Outcome, Query, RunKind
from foveal.evaluation.kinds.saliency.case import Case, CellScores
from foveal.evaluation.kinds.saliency.cells import explain_cells
from foveal.evaluation.kinds.saliency.measures import METRICS, agreement, object_agreement
from foveal.evaluation.kinds.saliency.methods import METHODS
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.vision.arrays import Array
from foveal.vision.masks import decode_mask

GRID = Parameter("grid", 9, "The number of cells along each side.", low=2, high=32, many=True)


class Saliency(RunKind):
    name = "saliency"
    title = "Saliency"
    description = "Rank the cells of a grid, and score the ranking against people's clicks."
    needs = ("clicks",)
    parameters = (GRID, truth.CLICKS, truth.OBJECTS, SEED)
    methods = METHODS
    metrics = METRICS
    leaderboard = ("spearman", "top_cell", "top_tier_share", "ceiling_share")
    urls = "foveal.evaluation.kinds.saliency.urls"

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        return truth.with_chosen_clicks(images, parameters)

    def pin(self, run: Run) -> None:
        truth.pin_clicks(run)
        truth.pin_objects(run)

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        return {image_id: {"clicks": rows} for image_id, rows in truth.pinned_clicks(run, image_ids).items()}

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
        objects = list(truth.pinned_objects(run, entry.image))

        @cache
        def prepare(grid: int, seed: int) -> tuple[Case, dict[int, Array]]:
            case = Case(entry.image, *truth.frozen_clicks(entry), grid=grid, seed=seed, sigma=run.pinned["sigma"])
            return case, {each.pk: case.grid.coverage(decode_mask(each.mask, entry.image.shape)) for each in objects}

        for configuration in configurations:
            method, parameters = METHODS[configuration.method], configuration.parameters
            case, coverages = prepare(parameters["grid"], parameters["seed"])
            predicted = method.function(case, **method.arguments(parameters))
            if predicted is None:
                yield Outcome(configuration, {})
            else:
                clicks = case.halves[1] if method.role == "ceiling" and case.halves else case.clicks
                yield from _outcomes(configuration, case, predicted, clicks, coverages)

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        return {
            "object_test": leaderboard(run, self, ["chi2_agreement"]),
            "image_test": leaderboard(run, self, ["top_tier_share", "beats_chance", "chi2", "cramers_v"]),
        }

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        tests = result.configuration.results.filter(image=entry.image).exclude(object=None).select_related("object")
        return {"cells": explain_cells(entry, result), "object_tests": tests.order_by("object_id")}


def _outcomes(
    configuration: Configuration, case: Case, predicted: CellScores, clicks: CellScores, coverages: Mapping[int, Array]
) -> Iterator[Outcome]:
    tests = {pk: metrics.object_chi2(predicted.tiers, clicks.tiers, coverage) for pk, coverage in coverages.items()}
    for pk, test in tests.items():
        yield Outcome(configuration, {"chi2": test.chi2, "chi2_p": test.p}, {"table": test.table.tolist()}, pk)
    detail = {
        "scores": predicted.scores.round(4).ravel().tolist(),
        "ranks": predicted.ranks.ravel().tolist(),
        "terms": [[name, term.round(4).ravel().tolist()] for name, term in predicted.terms.items()],
    }
    values = agreement(case, predicted, clicks) | object_agreement([test.p for test in tests.values()])
    yield Outcome(configuration, values, detail)


KIND = Saliency()
