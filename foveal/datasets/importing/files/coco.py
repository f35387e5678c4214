"""COCO's files of instances and of captions."""

from collections import defaultdict
from collections.abc import Iterator
from math import isfinite
from typing import Any

from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import CaptionFile, ObjectFile
from foveal.datasets.objects import Shape
from foveal.datasets.reading.numbers import parse_number
from foveal.datasets.reading.segmentations import segmentation_mask
from foveal.datasets.reading.text import as_text, normal_label
from foveal.platform.errors import FovealError
from foveal.vision.masks import mask_area


def is_coco(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("annotations"), list) and "images" in data


def read_coco(name: str, data: dict[str, Any], catalogue: Catalogue) -> Iterator[ObjectFile | CaptionFile]:
    file = CocoFile(name, data, catalogue)
    for number, annotation in enumerate(data["annotations"], 1):
        try:
            file.add(annotation if isinstance(annotation, dict) else {})
        except FovealError as error:
            known_as = f" (id {annotation['id']})" if isinstance(annotation, dict) and "id" in annotation else ""
            file.left_out[str(error)].append(f"{name}, annotation {number}{known_as}")
    catalogue.leave_out(file.left_out)
    if not data["annotations"]:
        catalogue.notes.append(f"{name}: It has no annotations.")
    if file.boxes:
        catalogue.notes.append(f"{name}: {file.boxes:,} objects have no segmentation, so their masks are their boxes.")
    if file.shapes:
        yield ObjectFile(name, file.shapes)
    if file.captions:
        yield CaptionFile(name, file.captions)


class CocoFile:
    def __init__(self, name: str, data: dict[str, Any], catalogue: Catalogue) -> None:
        self.name, self.catalogue, self.boxes = name, catalogue, 0
        self.shapes: dict[str, list[Shape]] = {}
        self.captions: dict[str, list[str]] = {}
        self.left_out: defaultdict[str, list[str]] = defaultdict(list)
        self.images, categories = self._by_id(data, "images"), self._by_id(data, "categories")
        self.labels = {key: normal_label(as_text(category.get("name"))) for key, category in categories.items()}
        names = {key: as_text(image.get("file_name")) or key for key, image in self.images.items()}
        paths = catalogue.resolve(name, names.values())
        self.paths = {key: paths[name] for key, name in names.items() if name in paths}

    def _by_id(self, data: dict[str, Any], part: str) -> dict[str, dict[str, Any]]:
        entries = data.get(part) or []
        found: dict[str, dict[str, Any]] = {}
        for number, entry in enumerate(entries if isinstance(entries, list) else [None], 1):
            if not isinstance(entry, dict) or not (key := as_text(entry.get("id"))):
                raise FovealError(f"{self.name}, item {number} of {part}: It has no id.")
            if found.setdefault(key, entry) != entry:
                raise FovealError(f"{self.name}, item {number} of {part}: Another has the id {key} too.")
        return found

    def add(self, annotation: dict[str, Any]) -> None:
        key = as_text(annotation.get("image_id"))
        if key not in self.images:
            raise FovealError("Its image_id is not among the file's images.")
        if (path := self.paths.get(key)) is None:
            return
        if caption := as_text(annotation.get("caption")):
            self.captions.setdefault(path, []).append(caption)
        if "caption" not in annotation or "category_id" in annotation:
            shape = self._shape(annotation, self.images[key], path)
            self.shapes.setdefault(path, []).append(shape)

    def _shape(self, annotation: dict[str, Any], image: dict[str, Any], path: str) -> Shape:
        height, width = shape = self.catalogue.shapes[path]
        stated = as_text(image.get("width") or width), as_text(image.get("height") or height)
        if stated != (str(width), str(height)):
            cause = "rotated by its EXIF tag" if stated == (str(height), str(width)) else "resized"
            raise FovealError(
                f"It was drawn at {' × '.join(stated)}, but {path} is {width} × {height}. The image may be {cause}."
            )
        if not (label := self.labels.get(as_text(annotation.get("category_id")))):
            raise FovealError("Its category_id is not among the file's categories.")
        mask = segmentation_mask(annotation.get("segmentation") or self._box(annotation.get("bbox")), shape)
        if not mask_area(mask, shape):
            raise FovealError("Its mask covers no pixel.")
        score = self._score(annotation.get("score"))
        self.boxes += not annotation.get("segmentation")
        is_crowd = as_text(annotation.get("iscrowd")).lower() in ("1", "true")
        return Shape(label, mask, score, is_crowd)

    @staticmethod
    def _score(cell: Any) -> float | None:
        try:
            return score if isfinite(score := parse_number(cell, ".")) else None
        except (ValueError, OverflowError) as error:
            raise FovealError("Its score is not a number.") from error

    @staticmethod
    def _box(box: Any) -> list[list[float]]:
        try:
            x, y, width, height = map(float, box)
        except (TypeError, ValueError) as error:
            raise FovealError("It has neither a segmentation nor a box.") from error
        return [[x, y, x, y + height, x + width, y + height, x + width, y]]
