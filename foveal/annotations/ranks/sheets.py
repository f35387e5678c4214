"""A sheet is what one person says about one image: its objects as they see them, and their ranks.

Edits stay on the sheet, so they reach neither the dataset nor another annotator until a ground truth is frozen.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from foveal.annotations.ranks.models import Task, TaskImage
from foveal.annotations.ranks.models.tasks import SheetFields
from foveal.datasets.queries import on_images
from foveal.datasets.reading.segmentations import segmentation_mask
from foveal.platform.errors import FovealError
from foveal.vision.labels import exchange_label
from foveal.vision.masks import mask_area

RANKS = range(5)
DRAWN = "new-"


class Outline(NamedTuple):
    key: str
    """The id of a pinned object, or for a drawn one anything that starts with `DRAWN`."""
    label: str
    mask: str
    redrawn: bool = False


@dataclass(frozen=True)
class Sheet:
    outlines: Sequence[Outline]
    answer: Any
    """Ranks by label, or keys with the most salient first."""

    @classmethod
    def stored(cls, row: SheetFields, pinned: Sequence[Outline]) -> Self:
        return cls(pinned if row.edits is None else _with_masks(row.edits, pinned), row.answer)

    @property
    def labels(self) -> list[str]:
        return sorted({outline.label for outline in self.outlines})

    def edits_of(self, pinned: Sequence[Outline]) -> list[dict[str, str]] | None:
        if set(self.outlines) == set(pinned):
            return None
        return [
            {"key": each.key, "label": each.label} | ({"mask": each.mask} if each.redrawn else {})
            for each in self.outlines
        ]


def pinned_by_image(task: Task, images: Sequence[int]) -> Mapping[int, list[Outline]]:
    outlines = defaultdict(list)
    for image, pk, label, mask in on_images(task.pinned_objects(), images).values_list("image", "pk", "label", "mask"):
        outlines[image].append(Outline(str(pk), exchange_label(label), mask))
    return outlines


def pinned_outlines(entry: TaskImage) -> list[Outline]:
    return pinned_by_image(entry.task, [entry.image_id])[entry.image_id]


def blank_answer(task: Task) -> Any:
    return [] if task.asks_for_order else {}


def checked_sheet(
    entry: TaskImage,
    pinned: Sequence[Outline],
    *,
    objects: Sequence[Mapping[str, str]] | None,
    answer: Any,
    finished: bool,
) -> Sheet:
    """The sheet that a request describes. An object without a mask keeps its pinned one."""
    outlines = pinned if objects is None else _checked_outlines(objects, pinned, entry.image.shape)
    if entry.task.asks_for_order:
        return Sheet(outlines, _checked_order(answer, [each.key for each in outlines]))
    return Sheet(outlines, _checked_ranks(answer, {each.label for each in outlines}, finished))


def _with_masks(objects: Iterable[Mapping[str, str]], pinned: Sequence[Outline]) -> list[Outline]:
    masks = {each.key: each.mask for each in pinned}
    drawn = ((each, each.get("mask") or masks[each["key"]]) for each in objects)
    return [
        Outline(each["key"], exchange_label(each["label"]), mask, mask != masks.get(each["key"]))
        for each, mask in drawn
    ]


def _checked_outlines(
    objects: Sequence[Mapping[str, str]], pinned: Sequence[Outline], shape: tuple[int, int]
) -> list[Outline]:
    keys, known = [each["key"] for each in objects], {each.key for each in pinned}
    if len(set(keys)) < len(keys):
        raise FovealError("Two objects have the same key.")
    for each in objects:
        if each["key"] not in known and not (each["key"].startswith(DRAWN) and each.get("mask")):
            raise FovealError(f"The image has no object {each['key']}. A new one needs a mask and a key like {DRAWN}1.")
    outlines = _with_masks(objects, pinned)
    for outline in outlines:
        if not outline.label:
            raise FovealError("Every object needs a label.")
        if outline.redrawn:
            _check_mask(outline, shape)
    return outlines


def _check_mask(outline: Outline, shape: tuple[int, int]) -> None:
    try:
        segmentation_mask({"counts": outline.mask, "size": shape}, shape)
    except FovealError as error:
        raise FovealError(f"The mask of “{outline.label}” is not COCO's run lengths at the image's size.") from error
    if not mask_area(outline.mask, shape):
        raise FovealError(f"The mask of “{outline.label}” is empty.")


def _checked_order(answer: Any, keys: Sequence[str]) -> list[str]:
    if not isinstance(answer, list):
        raise FovealError("The answer must be a list of objects' keys, with the most salient first.")
    order = [str(key) for key in answer]
    if len(set(order) & set(keys)) < len(order):
        raise FovealError("The order may name each of the image's objects once, and nothing else.")
    return order


def _checked_ranks(answer: Any, labels: set[str], finished: bool) -> dict[str, int]:
    if not isinstance(answer, dict) or not all(type(rank) is int and rank in RANKS for rank in answer.values()):
        raise FovealError("The answer must give labels whole ranks from 0 to 4.")
    ranks = {exchange_label(label): rank for label, rank in answer.items()}
    if unknown := ranks.keys() - labels:
        raise FovealError(f"No object in the image is labelled “{min(unknown)}”.")
    if finished and (missing := labels - ranks.keys()):
        raise FovealError(f"“{min(missing)}” has no rank yet.")
    return ranks
