"""The stages that copy another run's scores. If that run has been deleted, later stages score the images again."""

from collections.abc import Sequence
from typing import Any

from foveal.evaluation.files import copy_files
from foveal.evaluation.kinds.roi_rank.ground_truth import pinned_ranks
from foveal.evaluation.models import Result, Run
from foveal.evaluation.stages import FreezeTruth
from foveal.platform.json_fields import json_rows
from foveal.workers.stages import SingleStage


def _source(run: Run) -> Run | None:
    return run.dataset.runs.filter(pk=run.pinned["scores_from"]).first()


class TakeOverFiles(SingleStage[None]):
    title = "Taking over the files"

    def __init__(self, run: Run) -> None:
        self.run = run

    def work(self) -> None:
        if source := _source(self.run):
            copy_files(source, self.run)

    def save(self, output: None) -> None:
        pass


class TakeOverScores(FreezeTruth):
    title = "Taking over the scores"
    chunk_size = 500

    def load(self, items: Sequence[int]) -> None:
        self.results: list[Any] = []
        source = _source(self.run)
        self.truths = dict(json_rows(source.entries.filter(image__in=items), "image", json=["truth"])) if source else {}
        if source is None or len(self.truths) < len(items):
            super().load(items)
            return
        if source.pinned.get("ranks") != self.run.pinned.get("ranks"):
            people = pinned_ranks(self.run, items)
            self.truths = {pk: truth | {"people": people.get(pk, {})} for pk, truth in self.truths.items()}
        results = Result.objects.filter(configuration__run=source, image__in=items, object=None)
        self.results = list(json_rows(results, "configuration__label", "image", json=["detail"]))

    def store(self, outputs: dict[int, Any]) -> None:
        super().store(outputs)
        own = {each.label: each for each in self.run.configurations.all()}
        Result.objects.bulk_create(
            Result(configuration=own[label], image_id=image_id, values={}, detail=detail)
            for label, image_id, detail in self.results
        )
