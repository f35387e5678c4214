"""The regions that a run ranks: an image's objects, merged per label or one by one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypedDict

from foveal.datasets.files import read_pixels
from foveal.datasets.models import Image, ImageObject, ObjectSet
from foveal.datasets.queries import on_images
from foveal.evaluation.models import Run, RunImage
from foveal.vision.arrays import Mask, Pixels
from foveal.vision.labels import exchange_label
from foveal.vision.masks import decode_mask, mask_area, merge_masks


class Candidate(TypedDict):
    label: str
    objects: list[int]
    share: float
    """Of the image's area."""


def find_candidates(run: Run, image_ids: Sequence[int]) -> dict[int, list[Candidate]]:
    groups: defaultdict[tuple[int, str, int], list[ImageObject]] = defaultdict(list)
    if pin := run.pinned.get("objects"):
        for each in on_images(ObjectSet(pk=pin["set"]).at(pin["version"]), image_ids).filter(area__gt=0):
            instance = 0 if run.parameters["merge_labels"] else each.pk
            groups[each.image_id, exchange_label(each.label), instance].append(each)
    images = Image.objects.only("width", "height").in_bulk(image_ids)
    candidates: dict[int, list[Candidate]] = {image_id: [] for image_id in image_ids}
    for (image_id, label, _), objects in sorted(groups.items()):
        height, width = shape = images[image_id].shape
        area = mask_area(merge_masks([each.mask for each in objects], shape), shape)
        candidates[image_id].append(
            Candidate(label=label, objects=[each.pk for each in objects], share=area / (width * height))
        )
    return candidates


def candidate_ranks(candidates: Sequence[Candidate], detail: Mapping[str, Any]) -> list[int]:
    by_label = detail.get("ranks", {})
    return detail.get("candidate_ranks") or [by_label.get(candidate["label"], 0) for candidate in candidates]


class Case:
    """One image of a run. Whatever a method reads is worked out once for all methods."""

    def __init__(self, entry: RunImage) -> None:
        self.entry, self.image = entry, entry.image
        self.candidates: list[Candidate] = (entry.truth or {})["candidates"]

    @cached_property
    def pixels(self) -> Pixels:
        return read_pixels(self.image)

    @cached_property
    def encoded_masks(self) -> list[str]:
        ids = [pk for candidate in self.candidates for pk in candidate["objects"]]
        masks = dict(ImageObject.objects.filter(pk__in=ids).values_list("pk", "mask"))
        return [merge_masks([masks[pk] for pk in each["objects"]], self.image.shape) for each in self.candidates]

    def mask(self, index: int) -> Mask:
        return decode_mask(self.encoded_masks[index], self.image.shape)

    def masks(self) -> Iterator[Mask]:
        """One at a time, since a large photograph may have hundreds."""
        return map(self.mask, range(len(self.candidates)))
