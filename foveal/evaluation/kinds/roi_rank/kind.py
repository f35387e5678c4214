from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from foveal.annotations.ranks.models import GroundTruthImage
from foveal.datasets.models import Dataset, Image
from foveal.evaluation import truth
from foveal.evaluation.declarations import SEED, Parameter
from foveal.evaluation.kind import Files, Outcome, Query, RunKind
from foveal.evaluation.kinds.roi_rank import exports, model_methods  # noqa: F401
from foveal.evaluation.kinds.roi_rank.candidates import Case, find_candidates
from foveal.evaluation.kinds.roi_rank.dashboard import dashboard_context, overview_of
from foveal.evaluation.kinds.roi_rank.ground_truth import GROUND_TRUTH, find_truth, pin_truth, pinned_ranks
from foveal.evaluation.kinds.roi_rank.image_view import image_context
from foveal.evaluation.kinds.roi_rank.language_methods import LANGUAGE_METHODS, launch_note, pin_chat, required_chat
from foveal.evaluation.kinds.roi_rank.measures import METRICS
from foveal.evaluation.kinds.roi_rank.methods import CEILING, METHODS, UPLOADED
from foveal.evaluation.kinds.roi_rank.ranking import THRESHOLDS, check_thresholds
from foveal.evaluation.kinds.roi_rank.sheet import Sheet
from foveal.evaluation.kinds.roi_rank.stages import RankCandidates, ReadPredictions, ScoreCandidates
from foveal.evaluation.kinds.roi_rank.taking_over import TakeOverFiles, TakeOverScores
from foveal.evaluation.kinds.roi_rank.trial import Trial
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.neural import ModelParameter, roles_of_methods, with_models
from foveal.evaluation.predictions import read_predictions
from foveal.evaluation.stages import FreezeTruth, Summarise
from foveal.platform.errors import FovealError
from foveal.workers.stages import Stage

MAX_PREDICTION_BYTES = 100_000_000

ONLY_RANKED = Parameter("only_ranked", False, "Take only the images that the ground truth covers.")
MERGE_LABELS = Parameter("merge_labels", True, "Whether an image's objects with the same label are one candidate.")
OBJECTS = replace(
    truth.OBJECTS,
    help="The objects to rank.",
    choices=lambda dataset: [
        ("", "The ground truth's, or else the first set"),
        *((name, name) for name in dataset.object_sets.values_list("name", flat=True)),
    ],
)


class RoiRank(RunKind):
    name = "roi-rank"
    title = "ROI ranking"
    description = "Rank each image's objects from 1 (background) to 4 (main subject), and score that against people."
    parameters = (GROUND_TRUTH, ONLY_RANKED, OBJECTS, MERGE_LABELS, THRESHOLDS, replace(SEED, help="Draws the folds."))
    methods = METHODS
    metrics = METRICS
    leaderboard = ("macro_f1", "micro_f1", "pairs", "left_out")
    links = (("Upload predictions", "predictions"),)
    urls = "foveal.evaluation.kinds.roi_rank.urls"

    def launch_notes(self, dataset: Dataset) -> Sequence[str]:
        return [launch_note()]

    def check(self, dataset: Dataset, methods: Sequence[str], parameters: Mapping[str, Any], files: Files) -> None:
        has_truth = find_truth(dataset, parameters["ground_truth"]) is not None
        check_thresholds(parameters, has_truth=has_truth)
        if LANGUAGE_METHODS.keys() & methods:
            required_chat()
        if file := files.get("predictions"):
            if file.size > MAX_PREDICTION_BYTES:
                raise FovealError(f"A file of predictions can have {MAX_PREDICTION_BYTES // 10**6} MB at most.")
            read_predictions(parameters["predictions"], file.read(), dataset.images.values_list("path", flat=True))
        elif UPLOADED in methods:
            raise FovealError(f"The method {UPLOADED} needs a file of predictions.")
        elif set(methods) == {CEILING} and not has_truth:
            raise FovealError(
                f"{dataset} has nothing to rank. Import masks, start a segment run or upload predictions."
            )

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        if not parameters["only_ranked"] or (first := images.first()) is None:
            return images
        entries = GroundTruthImage.objects.filter(truth=find_truth(first.dataset, parameters["ground_truth"]))
        return images.filter(Exists(entries.filter(image=OuterRef("pk"))))

    def configurations(self, methods: Sequence[str], parameters: Mapping[str, Any]) -> list[Configuration]:
        """An uploaded file is a method named after it, and comes first. The ceiling comes last."""
        chosen = dict.fromkeys([UPLOADED, *methods] if parameters["predictions"] else methods)
        configurations = super().configurations(sorted(chosen, key=CEILING.__eq__), parameters)
        if parameters["predictions"] and (stem := PurePath(parameters["predictions"]).stem[:100].strip()):
            configurations[0].label = f"{stem} (uploaded)" if stem in self.methods else stem
        return configurations

    def pin(self, run: Run) -> None:
        truth.pin_objects(run)
        found = find_truth(run.dataset, run.parameters["ground_truth"])
        pin_truth(run, found)
        if run.configurations.filter(method="clicks").exists():
            truth.pin_clicks(run)
        if found and found.object_set and not run.parameters["objects"]:
            run.pinned["objects"] = truth.object_pin(found.object_set, found.object_version or None)
        if run.configurations.filter(method__in=LANGUAGE_METHODS).exists():
            pin_chat(run)

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        people, candidates = pinned_ranks(run, image_ids), find_candidates(run, image_ids)
        frozen: dict[int, Any] = {pk: {"people": people.get(pk, {}), "candidates": candidates[pk]} for pk in image_ids}
        if "last_click" in run.pinned:
            for pk, rows in truth.pinned_clicks(run, image_ids).items():
                frozen[pk]["clicks"] = rows
        return frozen

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        stages: list[Stage[Any]] = [FreezeTruth(run, self)]
        if "last_click" in run.pinned:
            stages.append(truth.CountClicks(run))
        if "scores_from" in run.pinned:
            stages = [TakeOverFiles(run), TakeOverScores(run, self)]
        configurations = list(run.configurations.all())
        stages += [ReadPredictions(run, each) for each in configurations if each.method == UPLOADED]
        asking = [each for each in configurations if each.method in LANGUAGE_METHODS]
        neural = [each for each in configurations if _needs_model(each.method)]
        if plain := [each for each in configurations if each not in (*asking, *neural) and each.method != UPLOADED]:
            stages.append(ScoreCandidates(run, self, plain, "Scoring candidates", chunk_size=40))
        if neural:
            stage = ScoreCandidates(run, self, neural, "Running models", chunk_size=1)
            stages += with_models(run, roles_of_methods(run, self), stage)
        if asking:
            stages.append(ScoreCandidates(run, self, asking, "Asking the language model", chunk_size=1))
        return [*stages, RankCandidates(run), Summarise(run, self)]

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
        case = Case(entry)
        for configuration in configurations:
            if case.candidates or configuration.method == CEILING:
                detail = METHODS[configuration.method].function(case, configuration.parameters)
            else:
                detail = {"ranks": {}, "note": "No objects"}
            yield Outcome(configuration, {}, detail)

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        trial = Trial(run, self, {})
        trial.sheet = Sheet(run, renew=True)
        return {"overview": overview_of(trial, trial.configurations, {})}

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        return dashboard_context(run, self, query)

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        return image_context(entry, result.configuration, self, query)


def _needs_model(method: str) -> bool:
    return any(isinstance(parameter, ModelParameter) for parameter in METHODS[method].parameters)


KIND = RoiRank()
