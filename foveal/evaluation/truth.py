"""Pinning and copying the clicks and objects that a run is scored against."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from django.db.models import Exists, Max, OuterRef, QuerySet, Subquery

from foveal.annotations.clicks.models import Click
from foveal.annotations.clicks.queries import tally
from foveal.datasets.models import Dataset, Image, ImageObject, ObjectSet
from foveal.evaluation.declarations import Choices, Parameter
from foveal.evaluation.models import Run, RunImage
from foveal.evaluation.stages import PinStage
from foveal.vision.arrays import Array, Mask
from foveal.vision.masks import decode_mask


def _click_sources(dataset: Dataset) -> Choices:
    return [("", "All sources"), *((name, name) for name in dataset.click_sources.values_list("name", flat=True))]


def object_set_choices(default: str) -> Callable[[Dataset], Choices]:
    return lambda dataset: [("", default), *dataset.object_sets.values_list("name", "name")]


CLICKS = Parameter("clicks", "", "The study or file whose clicks are the ground truth.", choices=_click_sources)
OBJECTS = Parameter("objects", "", "The set of objects to use.", choices=object_set_choices("The first set"))


def _chosen_clicks(parameters: Mapping[str, Any]) -> QuerySet[Click]:
    return Click.objects.filter(source__name=parameters["clicks"]) if parameters["clicks"] else Click.objects.all()


def with_chosen_clicks(images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
    return images.filter(Exists(_chosen_clicks(parameters).filter(flag="", image=OuterRef("pk"))))


def pin_clicks(run: Run) -> None:
    last = Click.objects.aggregate(last=Max("pk", default=0))["last"]
    run.pinned |= {"last_click": last, "sigma": run.dataset.click_sigma}
    run.simulated |= has_valid_clicks(run, source__in=run.dataset.click_sources.filter(simulated=True))


def has_valid_clicks(run: Run, **conditions: Any) -> bool:
    clicks = _chosen_clicks(run.parameters).filter(flag="", image=OuterRef("image"), **conditions)
    return run.entries.filter(Exists(clicks)).exists()


class CountClicks(PinStage):
    """Not at launch, since millions take seconds, and participants' answers would wait for that transaction."""

    title, key = "Counting the clicks", "clicks"
    repeated = False  # The dataset that repeats the run need not have the clicks.

    def work(self) -> dict[str, Any]:
        clicks = _chosen_clicks(self.run.parameters).filter(pk__lte=self.run.pinned["last_click"])
        return vars(tally(clicks.filter(image__in=self.run.entries.values("image"))))


def pinned_clicks(run: Run, image_ids: Sequence[int]) -> dict[int, list[list[float]]]:
    """Rows of x, y and a number for the participant within the image. A click without an id is its own participant."""
    clicks = _chosen_clicks(run.parameters).filter(flag="", image__in=image_ids, pk__lte=run.pinned["last_click"])
    rows: dict[int, list[list[float]]] = {image_id: [] for image_id in image_ids}
    people: defaultdict[int, dict[object, int]] = defaultdict(dict)
    for pk, image_id, x, y, source, name in clicks.order_by("pk").values_list(
        "pk", "image", "x", "y", "source", "participant"
    ):
        seen = people[image_id]
        rows[image_id].append([x, y, seen.setdefault((source, name) if name else pk, len(seen))])
    return rows


def frozen_clicks(entry: RunImage) -> tuple[Array, Array]:
    """The n × 2 points, and each one's participant."""
    rows = np.array((entry.truth or {})["clicks"], float).reshape(-1, 3)
    return rows[:, :2], rows[:, 2].astype(int)


def with_objects(images: QuerySet[Image], set_name: str) -> QuerySet[Image]:
    """Those with an object in the set of this name, or by default in the dataset's first."""
    sets = ObjectSet.objects.filter(dataset=OuterRef(OuterRef("dataset")), **({"name": set_name} if set_name else {}))
    objects = ImageObject.objects.filter(
        image=OuterRef("pk"), removed_in=None, object_set=Subquery(sets.values("pk")[:1])
    )
    return images.filter(Exists(objects))


def object_pin(object_set: ObjectSet, version: int | None = None) -> dict[str, Any]:
    return {
        "set": object_set.pk,
        "name": object_set.name,
        "version": object_set.version if version is None else version,
    }


def pin_objects(run: Run, name: str | None = None, *, key: str = "objects") -> None:
    sets, name = run.dataset.object_sets.all(), run.parameters["objects"] if name is None else name
    if chosen := (sets.filter(name=name) if name else sets).first():
        run.pinned[key] = object_pin(chosen)


def pinned_objects(run: Run, image: Image, *, key: str = "objects") -> QuerySet[ImageObject]:
    pin = run.pinned.get(key)
    return ObjectSet(pk=pin["set"]).at(pin["version"]).filter(image=image) if pin else ImageObject.objects.none()


def masks_of(objects: Iterable[ImageObject], image: Image) -> dict[int, Mask]:
    """By id. They are decoded by columns, and all that reads them goes by rows."""
    return {each.pk: cv2.transpose(decode_mask(each.mask, image.shape).T.view(np.uint8)).view(bool) for each in objects}
