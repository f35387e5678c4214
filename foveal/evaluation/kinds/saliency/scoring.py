"""Scoring one image's predictions. What follows from its ground truth alone is worked out once."""

from collections.abc import Iterator
from functools import cache, cached_property
from math import isnan
from typing import Any

import cv2
import numpy as np

from foveal import metrics
from foveal.evaluation import truth
from foveal.evaluation.declarations import Method
from foveal.evaluation.files import store_artefact
from foveal.evaluation.kind import Outcome
from foveal.evaluation.kinds.saliency.case import Case, CellScores, click_scores
from foveal.evaluation.kinds.saliency.map_measures import mask_values, worst_mask_values
from foveal.evaluation.kinds.saliency.measures import METRICS, agreement, object_agreement, worst_agreement
from foveal.evaluation.kinds.saliency.pool import other_clicks
from foveal.evaluation.maps.kind import map_of
from foveal.evaluation.maps.sight import Sight
from foveal.evaluation.maps.uploads import MissingPredictionError
from foveal.evaluation.models import Configuration, Run
from foveal.vision import Grid
from foveal.vision.arrays import Array
from foveal.vision.overlays import encode_png, heat_overlay, shrink

PICTURE_SIDE = 320


class CellTruth:
    """The clicks and objects on one grid."""

    def __init__(self, scorer: "Scorer", size: int, seed: int) -> None:
        sight = scorer.sight
        grid, halves = Grid(sight.image.shape, size), sight.halves(seed)
        self.clicks = click_scores(sight.points, grid, sight.sigma)
        self.halves = [click_scores(half, grid, sight.sigma) for half in halves or ()]
        self.coverages = {pk: grid.coverage(mask) for pk, mask in scorer.masks.items()}


class Scorer:
    def __init__(self, sight: Sight) -> None:
        self.sight, self.has_clicks = sight, len(sight.points) > 0
        self.masks = truth.masks_of(truth.pinned_objects(sight.run, sight.image), sight.image)
        self._cells = cache(lambda size, seed: CellTruth(self, size, seed))
        self._scored_maps: dict[int, tuple[Array, dict[str, Any], str]] = {}

    def outcomes(self, configuration: Configuration, method: Method) -> Iterator[Outcome]:
        case = Case(self.sight, configuration.parameters)
        cells = self._cells(case.grid.size, case.seed)
        try:
            predicted = method.function(case, **method.arguments(configuration.parameters))
        except MissingPredictionError as error:
            yield Outcome(configuration, self._worst(cells), {"missing": str(error)})
            return
        if predicted is None:
            yield Outcome(configuration, {})
            return
        values, picture = self._map_values(case, predicted, method.role)
        if self.has_clicks:
            clicks = cells.halves[1] if method.role == "ceiling" else cells.clicks
            tests = {
                pk: metrics.object_chi2(predicted.tiers, clicks.tiers, each) for pk, each in cells.coverages.items()
            }
            for pk, test in tests.items():
                yield Outcome(configuration, {"chi2": test.chi2, "chi2_p": test.p}, {"table": test.table.tolist()}, pk)
            values = values | agreement(case.grid, predicted, clicks, cells.halves)
            values |= object_agreement([test.p for test in tests.values()])
        if self.masks and method.role != "ceiling":
            values = values | metrics.grid_f(predicted.ranks, np.any(list(cells.coverages.values()), axis=0))
        if map_of(configuration) == "uploaded":
            # A flat map has no correlation. Were that left undefined, it would be a way to skip a hard image.
            values = self._worst(cells) | {
                key: each for key, each in values.items() if isinstance(each, str) or not isnan(each)
            }
        detail = {
            "scores": predicted.scores.round(4).ravel().tolist(),
            "ranks": predicted.ranks.ravel().tolist(),
            "terms": [[name, term.round(4).ravel().tolist()] for name, term in predicted.terms.items()],
        }
        yield Outcome(configuration, values, detail | ({"map": picture} if picture else {}))

    def _map_values(self, case: Case, predicted: CellScores, role: str) -> tuple[dict[str, Any], str]:
        """The values, and the name of a picture of the map where it is worth one."""
        if (field := predicted.map) is None:
            scores = predicted.scores - predicted.scores.min()
            return self._score_map(case.grid.paint((scores * (255 / (scores.max() or 1))).astype(np.float32))), ""
        if role == "ceiling" and (halves := self.sight.halves(case.seed)):
            return self._score_clicks(field, self._fixations_of(halves[1])), ""
        if id(field) not in self._scored_maps:
            picture = "" if role == "baseline" else store_map_picture(self.sight.run, field)
            self._scored_maps[id(field)] = field, self._score_map(field), picture
        return self._scored_maps[id(field)][1:]

    def _score_map(self, field: Array) -> dict[str, Any]:
        values = self._score_clicks(field, self._fixations) if self.has_clicks else {}
        return values | (mask_values(self._mask.score(cv2.convertScaleAbs(field))) if self.masks else {})

    def _score_clicks(self, field: Array, fixations: metrics.Fixations) -> dict[str, float]:
        return fixations.score(field) | METRICS.measure(field, fixations.points)

    def _worst(self, cells: CellTruth) -> dict[str, Any]:
        values = worst_mask_values() if self.masks else {}
        if self.has_clicks:
            values |= self._fixations.worst() | METRICS.worst()
            values |= worst_agreement(cells.clicks, cells.halves, len(self.masks))
        return values

    def _fixations_of(self, points: Array) -> metrics.Fixations:
        others = other_clicks(self.sight.run, self.sight.image)
        return metrics.Fixations(points, self.sight.image.shape, others=others, sigma=self.sight.sigma)

    @cached_property
    def _fixations(self) -> metrics.Fixations:
        return self._fixations_of(self.sight.points)

    @cached_property
    def _mask(self) -> metrics.SalientMask:
        return metrics.SalientMask(np.any(list(self.masks.values()), axis=0))


def store_map_picture(run: Run, field: Array) -> str:
    return store_artefact(run, encode_png(heat_overlay(shrink(field, PICTURE_SIDE))), "png")
