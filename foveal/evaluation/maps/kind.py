"""The base of every kind of run whose methods read saliency maps."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from django.db.models import QuerySet

from foveal.datasets.models import Dataset
from foveal.datasets.reading.grey_maps import decode_map
from foveal.evaluation import truth
from foveal.evaluation.boards import PrepareBoards
from foveal.evaluation.declarations import Parameter
from foveal.evaluation.fields import listed
from foveal.evaluation.kind import MORE_METRICS, Files, Query, RunKind
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.maps import learning, predictors, uploads
from foveal.evaluation.maps.predictions import Predictions, is_coco, read_predictions
from foveal.evaluation.maps.sources import MAPS
from foveal.evaluation.models import Configuration, Predictor, Result, Run
from foveal.evaluation.neural import with_models
from foveal.evaluation.sweeps import sweep_charts
from foveal.platform.errors import FovealError
from foveal.vision.models.features import ROLE
from foveal.workers.stages import Stage

CHECKED_PICTURES = 5


def map_of(configuration: Configuration) -> str:
    """The name of the map that it reads, if any."""
    return str(configuration.parameters.get("map", configuration.method))


class MapKind(RunKind):
    def all_parameters(self) -> dict[str, Parameter]:
        of_maps = {each.name: each for name in ("learned", *MAPS) for each in MAPS[name].parameters}
        hidden = [] if uploads.PREDICTIONS in self.parameters else [each.name for each in uploads.PARAMETERS]
        offered = super().all_parameters() | of_maps | {learning.SAVE_AS.name: learning.SAVE_AS}
        return {name: each for name, each in offered.items() if name not in hidden}

    def parameters_of(self, method: str, parameters: Mapping[str, Any]) -> list[str]:
        of_upload = [each.name for each in uploads.PARAMETERS]
        return [name for name in dict.fromkeys(super().parameters_of(method, parameters)) if name not in of_upload]

    def complete(self, dataset: Dataset, methods: list[str], parameters: dict[str, Any]) -> None:
        """An uploaded method is always run, and beside the baselines and the ceiling."""
        if parameters.get("predictions"):
            if "uploaded" not in self._maps_read(methods, parameters):
                methods.insert(0, "uploaded")
            yardsticks = (name for name, each in self.methods.items() if each.role != "method" and each.by_default)
            methods += [name for name in yardsticks if name not in methods]
        if parameters["predictor"]:
            parameters["features_model"] = dataset.project.predictors.get(name=parameters["predictor"]).features_model
        if (parameters["predictor"] or parameters["save_as"]) and "learned" not in self._maps_read(methods, parameters):
            methods.insert(0, "learned")

    def _maps_read(self, methods: Sequence[str], parameters: Mapping[str, Any]) -> set[str]:
        takes_map = any("map" in self.parameters_of(method, parameters) for method in methods)
        return {*methods, *(listed(parameters["map"]) if takes_map else ())}

    def check(self, dataset: Dataset, methods: Sequence[str], parameters: Mapping[str, Any], files: Files) -> None:
        if "uploaded" in self._maps_read(methods, parameters):
            if not (file := files.get("predictions")):
                raise FovealError(
                    "“uploaded” needs a file of predictions. On the command line: --set predictions=FILE."
                )
            with read_predictions(parameters["predictions"], file, dataset) as found:
                if not is_coco(parameters["predictions"]):
                    self._check_pictures(found, methods)
        if parameters["save_as"]:
            if parameters["predictor"]:
                raise FovealError("Either apply a saved predictor or save a new one, not both.")
            predictors.check_name(dataset.project, parameters["save_as"])

    def _check_pictures(self, found: Predictions, methods: Sequence[str]) -> None:
        """A ZIP of the wrong thing is refused at once. A few bad pictures only count as missing."""
        problems = []
        for path in sorted(found.parts)[:CHECKED_PICTURES]:
            try:
                return self.check_picture(found.parts[path](), methods)
            except FovealError as error:
                problems.append(f"The prediction for {path}: {error}")
        raise FovealError(problems[0])

    def check_picture(self, content: bytes, methods: Sequence[str]) -> None:
        decode_map(content)

    def grids(self, method: str, parameters: Mapping[str, Any]) -> list[dict[str, list[Any]]]:
        def of_map(name: str) -> dict[str, list[Any]]:
            return {each.name: listed(parameters[each.name]) for each in MAPS[name].parameters} if name in MAPS else {}

        (grid,) = super().grids(method, parameters)
        if "map" in grid:
            return [grid | {"map": [name]} | of_map(name) for name in grid["map"]]
        return [grid | of_map(method)]

    def configurations(self, methods: Sequence[str], parameters: Mapping[str, Any]) -> list[Configuration]:
        configurations = super().configurations(methods, parameters)
        for each in configurations:
            if each.method == "uploaded":
                each.label = self.name_of(each) + each.label.removeprefix("uploaded")
        return configurations

    def name_of(self, configuration: Configuration) -> str:
        if configuration.method != "uploaded":
            return configuration.method
        name = uploads.method_name(configuration.parameters)
        return f"{name} (uploaded)" if name != "uploaded" and name.partition(" (")[0] in self.methods else name

    def pin(self, run: Run) -> None:
        truth.pin_clicks(run)
        if run.parameters["predictor"]:
            self.accept_predictor(run, predictors.pin_predictor(run))
        elif self.reads(run, "learned") and not truth.has_valid_clicks(run):
            raise FovealError(
                "learned needs clicks to be fitted to, and these images have none. Choose a saved predictor."
            )

    def accept_predictor(self, run: Run, predictor: Predictor) -> None:
        predictors.refuse_seen_images(run, predictor)

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        return {image_id: {"clicks": rows} for image_id, rows in truth.pinned_clicks(run, image_ids).items()}

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        freeze, *scoring = super().stages(run)
        preparing: list[Stage[Any]] = [uploads.UnpackUpload(run)] if run.parameters.get("predictions") else []
        if self.reads(run, "learned"):
            preparing += [*with_models(run, [ROLE], learning.ExtractFeatures(run, self)), learning.FitReadouts(run)]
            preparing += [predictors.SavePredictor(run)] if run.parameters["save_as"] else []
        return [freeze, truth.CountClicks(run), *preparing, *scoring, PrepareBoards(run)]

    def reads(self, run: Run, name: str) -> bool:
        return any(map_of(each) == name for each in run.configurations.all())

    def basis(self, run: Run, key: str, *settings: Any) -> str:
        """A hash of the scored images, the part of their frozen truth under `key`, and the settings."""
        digest = hashlib.sha256(orjson.dumps(settings))
        entries = run.entries.filter(scored=True).order_by("image").values_list("image", "truth")
        for image_id, frozen in entries.iterator(100):
            digest.update(orjson.dumps([image_id, (frozen or {})[key]]))
        return digest.hexdigest()[:16]

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        if not run.parameters.get("predictions"):
            return {}
        counts = Counter(_missing(run).values_list("configuration__label", flat=True))
        missing, upload, notes = max(counts.values(), default=0), run.pinned["upload"], []
        if missing:
            notes.append(
                f"{upload['file']} has no usable prediction for {missing:,} of the {summary['images']:,} images. "
                "They get the worst possible value of every metric. To score only the others, run on a subset."
            )
        if upload["unknown"]:
            examples = ", ".join(upload["unknown_examples"])
            notes.append(f"Names in {upload['file']} that fit no image: {upload['unknown']:,}, such as {examples}.")
        return {"missing": counts, "notes": notes, "report": {"missing": missing}}

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        measured = next(iter(run.summary["estimates"].values())).keys() & self.metrics.keys()
        metric = self.metrics[query["metric"] if query.get("metric") in measured else self.leaderboard_of(run)[0]]
        more = [key for key in self.all_tables().get(MORE_METRICS, ()) if key in measured]
        missing = _missing(run).filter(configuration__label=next(iter(run.summary.get("missing", ())), ""))
        return {
            "sweeps": sweep_charts(run, self, metric),
            "mixed_tasks": [name for name in self.board_parameters if len(listed(run.parameters[name])) > 1],
            "more_metrics": more and leaderboard(run, self, more),
            "missing": missing.select_related("image").order_by("image__path"),
        }


def _missing(run: Run) -> QuerySet[Result]:
    return Result.objects.filter(configuration__run=run, detail__has_key="missing")
