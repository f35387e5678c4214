"""Methods first score candidates, image by image. Ranks follow for the whole run at once, since thresholds need it."""

from collections.abc import Sequence

import orjson
from django.db.models import QuerySet

from foveal.evaluation.files import open_upload
from foveal.evaluation.kind import Outcome, RunKind
from foveal.evaluation.kinds.roi_rank.agreement import Agreement
from foveal.evaluation.kinds.roi_rank.measures import METRICS
from foveal.evaluation.kinds.roi_rank.ranking import Ranker
from foveal.evaluation.kinds.roi_rank.rows import stored_rows
from foveal.evaluation.kinds.roi_rank.sheet import Sheet
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.predictions import Predictions, read_predictions
from foveal.evaluation.stages import ScoreImages
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError
from foveal.workers.stages import SingleStage


class ScoreCandidates(ScoreImages):
    """Some of the run's methods, so that a language model's time-out costs no other method its result."""

    seconds_allowed = 3600

    def __init__(
        self, run: Run, kind: RunKind, configurations: Sequence[Configuration], title: str, *, chunk_size: int
    ) -> None:
        super().__init__(run, kind)
        self.own, self.title, self.chunk_size = list(configurations), title, chunk_size

    def outstanding(self) -> QuerySet[RunImage]:
        done = self.own[0].results.exclude(detail__has_key="failed")
        return self.run.entries.filter(truth__isnull=False).exclude(image__in=done.values("image"))

    def load(self, items: Sequence[int]) -> None:
        super().load(items)
        self.configurations = self.own

    def store(self, outputs: dict[int, list[Outcome]]) -> None:
        Result.objects.filter(configuration__in=self.own, image__in=outputs).delete()
        super().store(outputs)


class ReadPredictions(SingleStage[Predictions]):
    title = "Reading the predictions"

    def __init__(self, run: Run, configuration: Configuration) -> None:
        self.run, self.configuration = run, configuration

    def items(self) -> Sequence[int]:
        return [] if self.configuration.results.exists() else [0]

    def work(self) -> Predictions:
        with open_upload(self.run, "predictions") as file:
            paths = self.run.dataset.images.values_list("path", flat=True)
            return read_predictions(self.run.parameters["predictions"], file.read(), paths)

    def save(self, output: Predictions) -> None:
        absent = {"ranks": {}, "note": "Not in the file"}
        Result.objects.bulk_create(
            Result(
                configuration=self.configuration,
                image_id=image_id,
                values={},
                detail={"ranks": output.ranks[path]} if path in output.ranks else absent,
            )
            for image_id, path in self.run.entries.values_list("image", "image__path")
        )
        self.run.pinned["unknown_images"] = len(output.unknown)
        self.run.save(update_fields=["pinned"])


class RankCandidates(SingleStage[list[tuple[int, int, str, str]]]):
    """Its output is rows of results, with their JSON as text, which takes a tenth of the memory."""

    title = "Ranking"

    def __init__(self, run: Run) -> None:
        self.run = run

    def work(self) -> list[tuple[int, int, str, str]]:
        sheet, configurations = Sheet(self.run, renew=True), list(self.run.configurations.all())
        rankers = {each: Ranker(sheet, each, each.parameters, sheet.truths()) for each in configurations}
        agreements = {each: Agreement(each, ranker.ranking(), sheet.truths()) for each, ranker in rankers.items()}
        has_ranks = any(len(each.ranking.ranks.images) for each in agreements.values())
        if self.run.job and (failure := self.run.job.failures.first()) and not has_ranks:
            raise FovealError(f"Every image failed. {failure.subject}: {failure.reason}")
        values = {each: agreement.values(METRICS) for each, agreement in agreements.items()}
        return [
            (each.pk, row.image.pk, _text(next(values[each])), _text(ranker.ranked(row, row.details[each.label])))
            for row in stored_rows(self.run, sheet.image_ids.tolist(), configurations)
            for each, ranker in rankers.items()
        ]

    def save(self, output: list[tuple[int, int, str, str]]) -> None:
        Result.objects.filter(configuration__run=self.run).delete()
        insert_rows(Result, ["configuration_id", "image_id", "values", "detail"], sorted(output))
        self.run.entries.filter(truth__isnull=False).update(scored=True)


def _text(value: object) -> str:
    return orjson.dumps(value).decode()
