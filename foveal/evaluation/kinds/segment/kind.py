from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms

from foveal.datasets.models import Dataset, ObjectSet
from foveal.evaluation import truth
from foveal.evaluation.declarations import Choices, Methods, Parameter
from foveal.evaluation.kind import Files, Outcome, Query, RunKind
from foveal.evaluation.kinds.segment import pages
from foveal.evaluation.kinds.segment.detection import detect
from foveal.evaluation.kinds.segment.labels import DEFAULT_LABELS, parse_labels
from foveal.evaluation.kinds.segment.measures import METRICS, agreement, extent
from foveal.evaluation.kinds.segment.stages import FindDetector, SaveObjects, detected_set
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.neural import ModelParameter, with_models
from foveal.evaluation.stages import FreezeTruth, ScoreImages, Summarise
from foveal.vision.candidates import merge_by_label, tidy
from foveal.vision.models import detector, faces, sam
from foveal.workers.capabilities import obstacles
from foveal.workers.stages import GPU, Stage


class LongText(Parameter):
    def field(self, dataset: Dataset) -> forms.Field:
        field = super().field(dataset)
        field.widget = forms.Textarea({"rows": 8})
        return field


def _known_sets(dataset: Dataset) -> Choices:
    names = dataset.object_sets.values_list("name", flat=True)
    return [("", "The first imported or drawn set, if any"), *((name, name) for name in names)]


METHODS = Methods()
METHODS.declare(
    "detect",
    "A detector finds labelled boxes, and SAM turns them into masks.",
    Parameter("confidence", 0.0, "The least for a box. 0 means the usual: 0.35 for GroundingDINO, 0.7 for DETR.", 0, 1),
    Parameter("min_area", 0.001, "Masks that cover less than this share of the image are dropped.", 0, 1),
    Parameter("duplicate_iou", 0.9, "Of two masks with at least this IoU, the more confident stays.", 0.01, 1),
    Parameter("merge", False, "Make one object of all masks with the same label."),
    ModelParameter(sam.ROLE),
    ModelParameter(faces.ROLE, "Finds the label “face” for a detector that cannot, such as DETR."),
    Parameter("objects", "", "Known objects to compare the result with.", choices=_known_sets),
)(detect)


class Segment(RunKind):
    name = "segment"
    title = "Detect objects"
    description = "Find labelled masks in photos, as a new set of objects for tasks and other runs."
    parameters = (
        ModelParameter(detector.ROLE),
        LongText("labels", DEFAULT_LABELS, "What to look for, with commas or line breaks between."),
    )
    methods = METHODS
    metrics = METRICS
    leaderboard = tuple(METRICS)
    urls = "foveal.evaluation.kinds.segment.pages"

    def launch_notes(self, dataset: Dataset) -> Sequence[str]:
        reasons = obstacles(detector.ROLE, GPU).values()
        return [f"No detector can be loaded: {min(reasons)}"] if all(reasons) else []

    def check(self, dataset: Dataset, methods: Sequence[str], parameters: Mapping[str, Any], files: Files) -> None:
        parse_labels(parameters["labels"])

    def parameters_of(self, method: str, parameters: Mapping[str, Any]) -> list[str]:
        """The labels would fill every row of an export."""
        return [name for name in super().parameters_of(method, parameters) if name != "labels"]

    def pin(self, run: Run) -> None:
        sets, name = run.dataset.object_sets, run.parameters["objects"]
        if known := (sets.filter(name=name) if name else sets.exclude(origin=ObjectSet.Origin.DETECTED)).first():
            run.pinned["objects"] = truth.object_pin(known)

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        images = ScoreImages(run, self)
        images.title = "Detecting objects"
        detecting = with_models(run, [detector.ROLE, sam.ROLE], images, finder=FindDetector)
        return [FreezeTruth(run, self), *detecting, SaveObjects(run), Summarise(run, self)]

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
        image, chosen = entry.image, run.parameters
        kept, dropped = tidy(
            detect(run, image), image.shape, min_area=chosen["min_area"], duplicate_iou=chosen["duplicate_iou"]
        )
        values = agreement(kept, list(truth.pinned_objects(run, image)), parse_labels(chosen["labels"]), image.shape)
        objects = merge_by_label(kept, image.shape) if chosen["merge"] else kept
        detail = {"objects": objects, "dropped": [(each.label, each.score, reason) for each, reason in dropped]}
        yield Outcome(configurations[0], extent(objects, image.shape) | values, detail)

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        labels, object_set = pages.count_labels(run), detected_set(run)
        total = sum(row["objects"] for row in labels)
        return {"labels": labels, "report": {"objects": total, "object_set": object_set and object_set.name}}

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        return {"object_set": detected_set(run), "chart": pages.label_chart(run)}

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        return {"objects": pages.drawn_objects(result)}


KIND = Segment()
