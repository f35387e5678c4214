"""The stages before and after a segment run's images."""

from django.db.models import QuerySet

from foveal.datasets.models import ImageObject, ObjectSet
from foveal.datasets.names import unused_name
from foveal.datasets.objects import Shape, change_objects
from foveal.evaluation.kinds.segment.detection import needs_face_model
from foveal.evaluation.kinds.segment.labels import FACE, parse_labels
from foveal.evaluation.models import Result, Run
from foveal.evaluation.neural import FindModels, run_model
from foveal.platform.errors import FovealError
from foveal.vision.models import ModelError, detector, faces
from foveal.workers.stages import SingleStage


def results_of(run: Run) -> QuerySet[Result]:
    return Result.objects.filter(configuration__run=run)


def detected_set(run: Run) -> ObjectSet | None:
    return run.dataset.object_sets.filter(pk=run.pinned.get("detected", 0)).first()


class FindDetector(FindModels):
    """Which labels can be found, and by which model, is known only once the detector's files are here."""

    def work(self) -> dict[str, str]:
        checkpoint = run_model(self.run, detector.ROLE).checkpoint
        known, labels = detector.vocabulary(checkpoint), parse_labels(self.run.parameters["labels"])
        if known is not None and (unknown := [label for label in labels if label not in {FACE, *known}]):
            raise FovealError(
                f"{checkpoint.name} knows only its own labels, and not {', '.join(unknown)}. "
                "Take those out, or choose a GroundingDINO detector, which takes any words."
            )
        if needs_face_model(self.run):
            try:
                self.roles = [*self.roles, run_model(self.run, faces.ROLE).role]
            except ModelError as error:
                raise FovealError(f"{error} Or take “face” out of the labels.") from error
        self.confidence = self.run.parameters["confidence"] or detector.usual_confidence(checkpoint)
        return super().work()

    def save(self, output: dict[str, str]) -> None:
        super().save(output)
        self.run.pinned["confidence"] = self.confidence
        self.run.save(update_fields=["pinned"])


class SaveObjects(SingleStage[dict[int, list[Shape]]]):
    """All at once, so that no task or run can pin half a set. A retry adds its images as the next version."""

    title = "Saving the objects"

    def __init__(self, run: Run) -> None:
        self.run = run

    def work(self) -> dict[int, list[Shape]]:
        saved = ImageObject.objects.filter(object_set=self.run.pinned.get("detected", 0)).values("image")
        rows = results_of(self.run).exclude(image__in=saved).order_by("image").values_list("image", "detail")
        return {image: [Shape(*each) for each in detail["objects"]] for image, detail in rows if detail["objects"]}

    def save(self, output: dict[int, list[Shape]]) -> None:
        if not output:
            return
        sets = self.run.dataset.object_sets
        if (object_set := detected_set(self.run)) is None:
            name = unused_name(f"Detected by run {self.run.pk}", set(sets.values_list("name", flat=True)))
            object_set = sets.create(name=name, origin=ObjectSet.Origin.DETECTED)
            self.run.pinned["detected"] = object_set.pk
            self.run.save(update_fields=["pinned"])
        change_objects(object_set=object_set, add=output)
