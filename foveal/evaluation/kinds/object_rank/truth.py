"""The true order of each image's objects: from clicks, or from a ground truth of annotators or imported rank maps."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.db.models import QuerySet

from foveal.annotations.ranks.models import GroundTruth, GroundTruthImage
from foveal.datasets.models import Dataset, Image
from foveal.evaluation import truth
from foveal.evaluation.declarations import Choices, Parameter
from foveal.evaluation.models import Run
from foveal.vision import density
from foveal.vision.arrays import Array, Mask
from foveal.vision.ordering import clicks_per_object, object_values, order_by

CLICKS = "clicks"


def _orders(dataset: Dataset) -> QuerySet[GroundTruth]:
    return dataset.ground_truths.filter(kind="order")


def _order_choices(dataset: Dataset) -> Choices:
    named = ((name, name) for name in _orders(dataset).values_list("name", flat=True) if name != CLICKS)
    return [("", "The newest ground truth, or else clicks"), (CLICKS, "Clicks inside each object"), *named]


ORDER = Parameter("order", "", "Where the true order comes from.", choices=_order_choices)
OBJECTS = Parameter(
    "objects", "", "The objects that methods put in order.", choices=truth.object_set_choices("The true objects")
)
TRUE_OBJECTS = Parameter(
    "true_objects", "", "The objects that clicks put in order.", choices=truth.object_set_choices("The same objects")
)


def chosen_order(dataset: Dataset, name: str) -> GroundTruth | None:
    """None stands for clicks."""
    return None if name == CLICKS else (_orders(dataset).filter(name=name) if name else _orders(dataset)).last()


def with_order(images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
    if parameters["order"] == CLICKS:
        clicked = truth.with_chosen_clicks(images, parameters)
        return truth.with_objects(clicked, parameters["true_objects"])
    return images.filter(pk__in=GroundTruthImage.objects.filter(truth__name=parameters["order"]).values("image"))


def pin_order(run: Run) -> None:
    named = run.parameters
    if ground := chosen_order(run.dataset, named["order"]):
        run.pinned["order"] = {"truth": ground.pk, "name": ground.name}
        run.simulated = ground.simulated
        if ground.object_set:
            run.pinned["true_objects"] = truth.object_pin(ground.object_set, ground.object_version)
    else:
        truth.pin_objects(run, named["true_objects"], key="true_objects")
    if named["objects"] or "true_objects" not in run.pinned:
        truth.pin_objects(run, named["objects"])
    else:
        run.pinned["objects"] = run.pinned["true_objects"]


def frozen_orders(run: Run, clicks: Mapping[int, Any]) -> dict[int, dict[str, Any]]:
    """Adds `order`, object ids with the most salient first, and each annotator's own in `answers`."""
    if "order" in run.pinned:
        entries = GroundTruthImage.objects.filter(truth=run.pinned["order"]["truth"], image__in=clicks)
        return {
            image_id: clicks[image_id] | {"order": order, "answers": [answers[name] for name in sorted(answers)]}
            for image_id, order, answers in entries.values_list("image", "answer", "answers")
        }
    frozen = {}
    for image in Image.objects.filter(pk__in=clicks):
        points = np.array(clicks[image.pk]["clicks"], float).reshape(-1, 3)[:, :2]
        frozen[image.pk] = clicks[image.pk] | {
            "order": order_of_clicks(points, true_masks(run, image), run.pinned["sigma"])
        }
    return frozen


def true_masks(run: Run, image: Image) -> dict[int, Mask]:
    return truth.masks_of(truth.pinned_objects(run, image, key="true_objects").filter(is_crowd=False), image)


def order_of_clicks(points: Array, masks: Mapping[int, Mask], sigma: float) -> list[int]:
    """The ids of the objects that have clicks, most first. Ties go to the higher mean density."""
    ids, shapes = list(masks), list(masks.values())
    counts = clicks_per_object(points, shapes)
    tied = len(set(counts[counts > 0])) < np.count_nonzero(counts)
    ties = object_values(density(points, shapes[0].shape, sigma=sigma), shapes) if tied else None
    return [ids[index] for index in order_by(counts, ties) if counts[index]]
