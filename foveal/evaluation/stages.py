"""The stages that kinds of run share."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import entry_points, version
from math import isfinite
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from foveal.datasets.models import Image
from foveal.evaluation.models import Result, Run, RunImage
from foveal.evaluation.summaries import summarise
from foveal.workers.stages import Output, SingleStage, Stage

if TYPE_CHECKING:
    from foveal.evaluation.kind import Outcome, RunKind

PLUGINS = "foveal.methods"
RECORDED_PACKAGES = ("foveal", "numpy", "scipy", "opencv-python-headless", "pillow")


class ImageStage(Stage[Output]):
    """Its items are the ids of the run's images."""

    def __init__(self, run: Run, kind: "RunKind") -> None:
        self.run, self.kind = run, kind

    def outstanding(self) -> QuerySet[RunImage]:
        return self.run.entries.filter(scored=False, truth__isnull=False)

    def items(self) -> Sequence[int]:
        return list(self.outstanding().order_by("pk").values_list("image", flat=True))

    def load(self, items: Sequence[int]) -> None:
        entries = self.run.entries.filter(image__in=items).select_related("image__dataset")
        self.entries = {entry.image_id: entry for entry in entries}

    def describe(self, item: int) -> str:
        return Image.objects.get(pk=item).path


class PinStage(SingleStage[Any]):
    """Works something out once for the whole run, and keeps it in `run.pinned[key]`."""

    key: str
    repeated = True
    """Whether a bundle's repeat works it out again, or takes it from the bundle."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def items(self) -> Sequence[int]:
        return [] if self.key in self.run.pinned else [0]

    def save(self, output: Any) -> None:
        self.run.pinned[self.key] = output
        self.run.save(update_fields=["pinned"])


class FreezeTruth(ImageStage[Any]):
    title = "Freezing the ground truth"
    chunk_size = 200

    def outstanding(self) -> QuerySet[RunImage]:
        return self.run.entries.filter(truth__isnull=True)

    def load(self, items: Sequence[int]) -> None:
        self.truths = self.kind.ground_truth(self.run, items)

    def compute(self, item: int) -> Any:
        return self.truths[item]

    def store(self, outputs: dict[int, Any]) -> None:
        for image_id, truth in outputs.items():
            self.run.entries.filter(image=image_id).update(truth=truth)


class ScoreImages(ImageStage[list["Outcome"]]):
    title = "Scoring images"

    def __init__(self, run: Run, kind: "RunKind") -> None:
        super().__init__(run, kind)
        self.queue, self.chunk_size = kind.queue(run), kind.chunk_size(run)

    def load(self, items: Sequence[int]) -> None:
        super().load(items)
        self.configurations = list(self.run.configurations.all())

    def compute(self, item: int) -> list["Outcome"]:
        return list(self.kind.score(self.run, self.entries[item], self.configurations))

    def store(self, outputs: dict[int, list["Outcome"]]) -> None:
        Result.objects.bulk_create(
            Result(
                configuration=outcome.configuration,
                image_id=image_id,
                object_id=outcome.object_id,
                values=_storable(outcome.values),
                detail=outcome.detail,
            )
            for image_id, outcomes in outputs.items()
            for outcome in outcomes
        )
        self.run.entries.filter(image__in=outputs).update(scored=True)


def _storable(values: Mapping[str, float | str]) -> dict[str, float | str]:
    curves = {key: value for key, value in values.items() if isinstance(value, str)}
    return curves | {
        key: float(value) for key, value in values.items() if not isinstance(value, str) and isfinite(value)
    }


class Summarise(SingleStage[dict[str, Any]]):
    title = "Summarising"

    def __init__(self, run: Run, kind: "RunKind") -> None:
        self.run, self.kind = run, kind

    def work(self) -> dict[str, Any]:
        summary = summarise(self.run, self.kind)
        return summary | dict(self.kind.extend_summary(self.run, summary))

    def save(self, output: dict[str, Any]) -> None:
        self.run.summary, self.run.versions = output, self.run.versions | _package_versions()
        self.run.save(update_fields=["summary", "versions"])


@cache
def _package_versions() -> dict[str, str]:
    plugins = (each.dist.name for each in entry_points(group=PLUGINS) if each.dist)
    return {name: version(name) for name in (*RECORDED_PACKAGES, *plugins)}
