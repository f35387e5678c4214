from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from foveal.evaluation import truth
from foveal.evaluation.declarations import SEED, Methods, Metric, Parameter
from foveal.evaluation.files import store_artefact
from foveal.evaluation.kind import Outcome, Query
from foveal.evaluation.kinds.predict import exports  # noqa: F401
from foveal.evaluation.kinds.saliency.case import Case
from foveal.evaluation.kinds.saliency.kind import GRID
from foveal.evaluation.kinds.saliency.methods import cell_means
from foveal.evaluation.kinds.saliency.scoring import PICTURE_SIDE, store_map_picture
from foveal.evaluation.maps.kind import MapKind
from foveal.evaluation.maps.sight import Sight
from foveal.evaluation.maps.sources import MAPS
from foveal.evaluation.models import Configuration, Predictor, Result, Run, RunImage
from foveal.vision import tiers
from foveal.vision.masks import encode_mask
from foveal.vision.ordering import object_values, order_by, salient_region
from foveal.vision.overlays import PALETTE, encode_png, fitted_shape, mask_overlay, shrink

ROI_SHARE = Parameter(
    "roi_share", 0.8, "The share of the map's saliency that the region of interest holds.", low=0.01, high=1
)


class Predict(MapKind):
    name = "predict"
    title = "Predict saliency"
    description = "Make saliency maps, grids, object orders and regions of interest. The images need no clicks."
    parameters = (replace(GRID, many=False), ROI_SHARE, truth.OBJECTS, truth.CLICKS, SEED)
    metrics = {
        "roi_area": Metric(
            "roi_area", "ROI area", "The share of the image that the region of interest covers.", "", style=".0%"
        )
    }
    leaderboard = ("roi_area",)

    @property
    def methods(self) -> Methods:  # type: ignore[override]
        offered = (each for each in MAPS.values() if each.role == "method" and each.name != "uploaded")
        return Methods({each.name: replace(each, by_default=each.name == "itti") for each in offered})

    def pin(self, run: Run) -> None:
        super().pin(run)
        truth.pin_objects(run)
        # Clicks reach a prediction only through what was fitted to them.
        run.simulated = run.pinned.get("learned", {}).get("simulated", run.simulated and self.reads(run, "learned"))

    def accept_predictor(self, run: Run, predictor: Predictor) -> None:
        """Nothing is scored, so it may have seen the images."""

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
        sight, image = Sight(run, entry), entry.image
        objects = list(truth.pinned_objects(run, image).filter(is_crowd=False))
        masks = list(truth.masks_of(objects, image).values())
        for each in configurations:
            case = Case(sight, each.parameters)
            field = case.map(each.method)
            roi = salient_region(field, share=each.parameters["roi_share"])
            outline = mask_overlay(
                fitted_shape(image.shape, 2 * PICTURE_SIDE),
                [(shrink(roi.view("u1"), 2 * PICTURE_SIDE) > 0, PALETTE[0])],
            )
            order = order_by(object_values(field, masks, rule="pow"))
            detail = {
                "grey": store_artefact(run, encode_png(np.rint(field).astype(np.uint8)), "png"),
                "map": store_map_picture(run, field),
                "outline": store_artefact(run, encode_png(outline), "png"),
                "roi": encode_mask(roi),
                "ranks": cell_means(each.method, case).ranks.tolist(),
                "objects": [{"id": objects[index].pk, "label": objects[index].label} for index in order],
            }
            yield Outcome(each, {"roi_area": roi.mean()}, detail)

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        return {}

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        ranks = np.ravel(result.detail["ranks"])
        return {"cells": list(zip(ranks.tolist(), tiers(ranks).tolist(), strict=True))}


KIND = Predict()
