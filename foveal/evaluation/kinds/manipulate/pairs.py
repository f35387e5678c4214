"""The two frames of a scene that an experiment compares: S2 is S1 plus one object."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, OuterRef, Q

from foveal.datasets.files import read_pixels
from foveal.datasets.models import Image, ImageObject
from foveal.datasets.selection import TRAITS, Trait
from foveal.evaluation.models import Run, RunImage
from foveal.evaluation.truth import masks_of, pinned_objects
from foveal.vision.arrays import Mask, Pixels
from foveal.vision.increments import Increment, find_increment


def _has_neighbour() -> Q:
    adjacent = Q(frame=OuterRef("frame") - 1) | Q(frame=OuterRef("frame") + 1)
    return ~Q(scene="") & Q(
        Exists(Image.objects.filter(adjacent, dataset=OuterRef("dataset"), scene=OuterRef("scene")))
    )


TRAITS["scenes"] = Trait(
    "a next or previous frame",
    "Import incremental scenes, whose frames differ by one object: COTS, or files named like desk/frame_1.jpg and "
    "desk/frame_2.jpg, with masks. Depth is optional.",
    _has_neighbour,
)


def neighbours(run: Run, image_ids: Sequence[int]) -> dict[int, list[int]]:
    """By image id, the frame before and then the frame after, whether or not they are in the run."""
    places = list(Image.objects.filter(pk__in=image_ids).values_list("pk", "scene", "frame"))
    frames = run.dataset.images.filter(scene__in={scene for _, scene, _ in places}).order_by("-path")
    at = {(scene, frame): pk for pk, scene, frame in frames.values_list("pk", "scene", "frame")}
    return {
        pk: [at[place] for step in (-1, 1) if frame is not None and (place := (scene, frame + step)) in at]
        for pk, scene, frame in places
    }


class Frame:
    def __init__(self, run: Run, image: Image) -> None:
        self.image, self.objects = image, list(pinned_objects(run, image).filter(area__gt=0))
        self.masks = list(masks_of(self.objects, image).values())

    @cached_property
    def pixels(self) -> Pixels:
        return read_pixels(self.image)


@dataclass(frozen=True)
class Pair:
    run: Run
    s1: Frame
    s2: Frame
    increment: Increment

    @property
    def newest(self) -> ImageObject:
        return self.s2.objects[self.increment.newest]

    @property
    def mask(self) -> Mask:
        return self.s2.masks[self.increment.newest]


def find_pair(run: Run, entry: RunImage) -> Pair | None:
    """The entry as S2, with the first neighbour that clearly lacks one of its objects, or else with a doubtful one."""
    frame, doubtful = Frame(run, entry.image), None
    for pk in (entry.truth or {})["neighbours"]:
        other = Frame(run, run.dataset.images.get(pk=pk))
        if increment := find_increment(frame.pixels, frame.masks, other.pixels, other.masks):
            if not increment.is_doubtful:
                return Pair(run, other, frame, increment)
            doubtful = doubtful or Pair(run, other, frame, increment)
    return None if run.parameters["skip_doubtful"] else doubtful
