from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet

from foveal.datasets.models import Dataset, Image, ImageObject
from foveal.datasets.reading.grey_maps import decode_rank_map
from foveal.evaluation.declarations import Methods, Preset
from foveal.evaluation.kind import Outcome, Query
from foveal.evaluation.kinds.object_rank import truth
from foveal.evaluation.kinds.object_rank.measures import METRICS, order_values, worst_values
from foveal.evaluation.kinds.object_rank.methods import all_methods
from foveal.evaluation.kinds.object_rank.pictures import LEGEND, store_rank_picture
from foveal.evaluation.kinds.object_rank.scene import Prediction, Scene
from foveal.evaluation.kinds.saliency.case import Case
from foveal.evaluation.kinds.saliency.kind import CENTRE_BIAS, GRID_SIZES
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.maps import uploads
from foveal.evaluation.maps.kind import MapKind
from foveal.evaluation.maps.sight import Sight
from foveal.evaluation.maps.sources import SEEDS
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.truth import CLICKS
from foveal.platform.errors import FovealError
from foveal.vision.ordering import REDUCTIONS

VARIANTS = "Variants of SOR"


class ObjectRank(MapKind):
    name = "object-rank"
    title = "Object rank"
    description = "Put each image's objects in order of saliency, and score that against people's order."
    parameters = (truth.ORDER, truth.OBJECTS, truth.TRUE_OBJECTS, CLICKS, SEEDS, *uploads.PARAMETERS)
    metrics = METRICS
    leaderboard = ("sa_sor", "sor", "ras", "mae", "mae_binary")
    tables = {VARIANTS: ("sor", "sor_avg", "sor_max", "sor_pow")}
    presets = (
        Preset(
            "threshold",
            "T × reduction",
            GRID_SIZES.methods,
            {"threshold": tuple(step / 10 for step in range(11)), "reduction": tuple(REDUCTIONS)},
        ),
        GRID_SIZES,
        CENTRE_BIAS,
    )
    truth_parameters = ("order", "true_objects", "clicks")
    urls = "foveal.evaluation.kinds.object_rank.pictures"

    @property
    def methods(self) -> Methods:  # type: ignore[override]
        return all_methods()

    def needs_of(self, dataset: Dataset, parameters: Mapping[str, Any]) -> tuple[str, ...]:
        return () if truth.chosen_order(dataset, parameters.get("order", "")) else ("objects", "clicks")

    def complete(self, dataset: Dataset, methods: list[str], parameters: dict[str, Any]) -> None:
        super().complete(dataset, methods, parameters)
        ground = truth.chosen_order(dataset, parameters["order"])
        parameters["order"] = ground.name if ground else truth.CLICKS
        parameters["true_objects"] = "" if ground else parameters["true_objects"] or parameters["objects"]

    def check_picture(self, content: bytes, methods: Sequence[str]) -> None:
        super().check_picture(content, methods)
        try:
            if "uploaded" in methods:
                decode_rank_map(content)
        except FovealError as error:
            raise FovealError(f"{error} For saliency maps, choose “uploaded” as the map, not as a method.") from error

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        return truth.with_order(images, parameters)

    def pin(self, run: Run) -> None:
        super().pin(run)
        truth.pin_order(run)

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        return truth.frozen_orders(run, super().ground_truth(run, image_ids))

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
        scene, methods = Scene(Sight(run, entry), entry.truth or {}), self.methods

        @cache
        def score_order(true: tuple[int, ...], predicted: tuple[int, ...]) -> dict[str, float]:
            return order_values(scene.masks(true), scene.masks(predicted))

        for each in configurations:
            method, case = methods[each.method], Case(scene.sight, each.parameters)
            try:
                predicted = method.function(scene, case, **method.arguments(each.parameters))
            except uploads.MissingPredictionError as error:
                yield Outcome(each, worst_values(len(scene.order)), {"missing": str(error)})
                continue
            if predicted is None or not scene.order:
                yield Outcome(each, {})
            elif isinstance(predicted, Prediction):
                values = order_values(scene.masks(scene.order), *predicted)
                yield Outcome(each, values, {"picture": store_rank_picture(run, entry.image, predicted.masks)})
            else:
                true = scene.halves(case.seed)[1] if method.role == "ceiling" else scene.order
                yield Outcome(each, score_order(tuple(true), tuple(predicted)), {"order": predicted, "true": true})

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        extra = super().extend_summary(run, summary)
        used = {
            label: {key: each["images"] for key, each in row.items()} for label, row in summary["estimates"].items()
        }
        return {**extra, "basis": self.basis(run, "order"), "report": extra.get("report", {}) | {"images_used": used}}

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        return {
            **super().dashboard(run, query),
            "variants": leaderboard(run, self, self.tables[VARIANTS]),
            "legend": LEGEND,
        }

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        orders = [result.detail.get("true", (entry.truth or {})["order"]), result.detail.get("order", [])]
        labels = dict(ImageObject.objects.filter(image=entry.image).values_list("pk", "label"))
        true, predicted = ([labels.get(pk, "deleted") for pk in order] for order in orders)
        return {"legend": LEGEND, "true_labels": true, "predicted_labels": predicted}


KIND = ObjectRank()
