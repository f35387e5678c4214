from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from foveal.datasets.models import Dataset, Image
from foveal.evaluation import truth
from foveal.evaluation.columns import by_label
from foveal.evaluation.comparisons import against_the_best
from foveal.evaluation.declarations import Parameter
from foveal.evaluation.fields import listed
from foveal.evaluation.kind import Files, Outcome, Query, RunKind
from foveal.evaluation.kinds.manipulate import exports, pages  # noqa: F401
from foveal.evaluation.kinds.manipulate.measures import METRICS
from foveal.evaluation.kinds.manipulate.methods import DIFFUSION, METHODS, RETARGET, UPLOADED, task_of
from foveal.evaluation.kinds.manipulate.pairs import neighbours
from foveal.evaluation.kinds.manipulate.scoring import score_pair
from foveal.evaluation.kinds.reconstruct.model_needs import TryScoringModels, obstacle
from foveal.evaluation.maps import uploads
from foveal.evaluation.maps.predictions import read_predictions
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.neural import ModelParameter, roles_of_methods, with_models
from foveal.evaluation.stages import FreezeTruth, ScoreImages, Summarise
from foveal.platform.errors import FovealError
from foveal.vision.models import inpainting, perceptual
from foveal.workers.stages import Stage

SKIP_DOUBTFUL = Parameter("skip_doubtful", False, "Leave out frames in which most of the change is outside the masks.")
PF = Parameter("measure_pf", True, "Perceptual fidelity is measured only if its model can be had.")
PREDICTIONS = Parameter(
    "predictions",
    "",
    "To score your own inpainting: a ZIP of images named after their S2 frames. A run's downloads have the inputs.",
    upload=True,
)


class TryPerceptualModel(TryScoringModels):
    title = "Fetching the model for PF"

    def __init__(self, run: Run) -> None:
        self.run, self.optional = run, {} if "pf" in run.pinned["missing"] else {"pf": perceptual.ROLE}


class Manipulate(RunKind):
    name = "manipulate"
    title = "Manipulation"
    description = "Remove or add an object in scenes that were photographed with and without it, and score the edit."
    needs = ("scenes", "objects")
    parameters = (truth.OBJECTS, SKIP_DOUBTFUL, PF, ModelParameter(perceptual.ROLE), PREDICTIONS, uploads.METHOD_NAME)
    methods = METHODS
    metrics = METRICS
    leaderboard = ("mse", "max_error", "psnr", "ssim", "pf", "retargeting_success", "seconds")
    urls = "foveal.evaluation.kinds.manipulate.urls"

    def check(self, dataset: Dataset, methods: Sequence[str], parameters: Mapping[str, Any], files: Files) -> None:
        if DIFFUSION in methods and (why := obstacle(inpainting.ROLE, parameters)):
            raise FovealError(why)
        if file := files.get("predictions"):
            if not parameters["predictions"].lower().endswith(".zip"):
                raise FovealError(f"{parameters['predictions']} must be a ZIP of images, named after their S2 frames.")
            with read_predictions(parameters["predictions"], file, dataset):
                pass
        elif UPLOADED in methods:
            raise FovealError(f"The method {UPLOADED} needs a ZIP of images as predictions.")

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        return truth.with_objects(images, parameters["objects"])

    def configurations(self, methods: Sequence[str], parameters: Mapping[str, Any]) -> list[Configuration]:
        """With the first value of `growing`, a method goes by its plain name. An upload comes first."""
        first = listed(parameters["growing"])[0]
        chosen = dict.fromkeys([UPLOADED, *methods] if parameters["predictions"] else methods)
        configurations = [
            each
            for each in super().configurations(list(chosen), parameters)
            if each.method != RETARGET or each.parameters["growing"] == first
        ]
        for each in configurations:
            if each.parameters.get("growing") == first:
                each.label = each.method
        if parameters["predictions"]:
            name = uploads.method_name(parameters)
            is_taken = name != UPLOADED and name in {*self.methods, *(each.label for each in configurations)}
            configurations[0].label = f"{name} (uploaded)" if is_taken else name
        return configurations

    def pin(self, run: Run) -> None:
        truth.pin_objects(run)
        why = obstacle(perceptual.ROLE, run.parameters) if run.parameters["measure_pf"] else "It was not asked for."
        run.pinned["missing"] = {"pf": why} if why else {}

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        return {pk: {"neighbours": ids} for pk, ids in neighbours(run, image_ids).items()}

    def chunk_size(self, run: Run) -> int:
        return 2

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        roles = [*roles_of_methods(run, self), *([] if "pf" in run.pinned["missing"] else [perceptual.ROLE])]
        return [
            FreezeTruth(run, self),
            *([uploads.UnpackUpload(run)] if run.parameters["predictions"] else []),
            TryPerceptualModel(run),
            *with_models(run, roles, ScoreImages(run, self)),
            Summarise(run, self),
        ]

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterable[Outcome]:
        return score_pair(run, entry, configurations)

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        """Removing and adding have different truths, so methods are compared only within a task."""
        columns = by_label(configurations := list(run.configurations.all()))
        comparisons: defaultdict[str, list[Any]] = defaultdict(list)
        for task in ("inpainting", "blending"):
            rivals = {
                each.label: summary["estimates"][each.label] for each in configurations if task_of(each.method) == task
            }
            for key, pairs in against_the_best(self.tabled_metrics(), rivals, columns, columns.bootstrap).items():
                comparisons[key] += pairs
        first = configurations[0]
        missing = first.results.filter(detail__has_key="missing").count()
        doubtful = first.results.filter(detail__has_key="doubtful").order_by("image__path")
        report = {
            "pairs": first.results.filter(detail__has_key="s1").count(),
            "doubtful": list(doubtful.values_list("image__path", flat=True)),
            "missing_uploads": missing,
        }
        notes = pages.notes(run, report)
        return {"comparisons": comparisons, "missing": {first.label: missing}, "report": report, "notes": notes}

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        return pages.dashboard_context(run, self)

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        return pages.image_context(result)


KIND = Manipulate()
