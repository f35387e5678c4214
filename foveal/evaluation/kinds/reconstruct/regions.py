"""Where a run's regions of interest come from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from foveal.annotations.ranks.models import GroundTruth
from foveal.annotations.ranks.models.ground_truth import GroundTruthImage, RankKind
from foveal.datasets.models import Dataset, Image, ImageObject, ObjectSet
from foveal.datasets.queries import on_images
from foveal.datasets.reading.text import normal_label
from foveal.evaluation.declarations import Choices, Parameter
from foveal.evaluation.kinds.roi_rank.regions import finished_rankings, rests_on_simulation, top_ranked_masks
from foveal.evaluation.models import Configuration, Run, RunImage
from foveal.evaluation.truth import object_pin, pin_objects
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Mask
from foveal.vision.masks import decode_mask, merge_masks


def _sources(dataset: Dataset) -> Choices:
    objects = ImageObject.objects.filter(object_set__dataset=dataset, removed_in=None)
    return [
        ("largest", "The largest object"),
        *((f"truth:{truth}", f"Top rank in the ground truth {truth}") for truth in dataset.ground_truths.all()),
        *(
            (f"run:{each.run_id}:{each.label}", f"Top rank of {each.label} in run {each.run_id}")
            for each in finished_rankings(dataset)
        ),
        *(
            (f"label:{label}", f"Every {label}")
            for label in objects.values_list("label", flat=True).distinct().order_by("label")
        ),
    ]


class RegionParameter(Parameter):
    def field(self, dataset: Dataset) -> forms.Field:
        field = super().field(dataset)
        field.label = "Region of interest"
        return field


ROI = RegionParameter("roi", "largest", "What is kept at full quality.", choices=_sources)


def with_regions(images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
    """The images that the source knows about."""
    source, _, name = parameters["roi"].partition(":")
    if source == "run":
        return images.filter(pk__in=_ranking(name).results.values("image"))
    if source == "truth":
        return images.filter(pk__in=GroundTruthImage.objects.filter(truth__name=name).values("image"))
    sets = ObjectSet.objects.filter(dataset__in=images.values("dataset"))
    chosen = (sets.filter(name=parameters["objects"]) if parameters["objects"] else sets).first()
    objects = chosen.current().filter(image=OuterRef("pk")) if chosen else ImageObject.objects.none()
    return images.filter(Exists(objects.filter(label=name) if source == "label" else objects))


def pin_regions(run: Run) -> None:
    source, _, name = run.parameters["roi"].partition(":")
    if source == "run":
        run.simulated = rests_on_simulation(_ranking(name))
        return
    pin_objects(run)
    if source == "truth":
        truth = _truth(run, name)
        run.simulated = truth.simulated
        if truth.object_set and (truth.kind == RankKind.ORDER or not run.parameters["objects"]):
            run.pinned["objects"] = object_pin(truth.object_set, truth.object_version)


def regions(run: Run, image_ids: Sequence[int]) -> dict[int, str]:
    """Encoded masks by image id. An image is absent if the source picks nothing in it."""
    source, _, name = run.parameters["roi"].partition(":")
    if source == "run":
        return top_ranked_masks(_ranking(name), image_ids)
    pin, objects = run.pinned["objects"], defaultdict(list)
    for each in on_images(ObjectSet(pk=pin["set"]).at(pin["version"]), image_ids).select_related("image"):
        objects[each.image_id].append(each)
    if source == "truth":
        answers = dict(_truth(run, name).entries.filter(image__in=image_ids).values_list("image", "answer"))
        picked = {image_id: _top_ranked(found, answers[image_id]) for image_id, found in objects.items()}
    elif source == "label":
        picked = {image_id: [each for each in found if each.label == name] for image_id, found in objects.items()}
    else:
        picked = {image_id: [max(found, key=lambda each: each.area)] for image_id, found in objects.items()}
    return {
        image_id: merge_masks([each.mask for each in found], found[0].image.shape)
        for image_id, found in picked.items()
        if found
    }


def frozen_region(entry: RunImage) -> Mask:
    counts = (entry.truth or {}).get("roi")
    return np.ascontiguousarray(decode_mask(counts, entry.image.shape)) if counts else np.zeros(entry.image.shape, bool)


def _top_ranked(objects: Sequence[ImageObject], answer: Mapping[str, int] | Sequence[int]) -> list[ImageObject]:
    """The first of an order, or every object of the highest rank present, unless that is the background's."""
    if not isinstance(answer, Mapping):
        return [each for each in objects if each.pk in answer[:1]]
    ranks = [answer.get(normal_label(each.label), 0) for each in objects]
    return [each for each, rank in zip(objects, ranks, strict=True) if rank == max(ranks) > 1]


def _ranking(name: str) -> Configuration:
    run_id, _, label = name.partition(":")
    if ranking := Configuration.objects.filter(run=int(run_id), label=label).first():
        return ranking
    raise FovealError(f"Run {run_id}, which was to give the regions, has been deleted.")


def _truth(run: Run, name: str) -> GroundTruth:
    if truth := run.dataset.ground_truths.filter(name=name).first():
        return truth
    raise FovealError(f"The ground truth {name}, which was to give the regions, has been deleted.")
