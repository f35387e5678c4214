"""Objects and captions as COCO files."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from foveal.datasets.models import Dataset, ObjectSet
from foveal.platform.tables import Table, json_stream

INSTANCE_KEYS = ["id", "image_id", "category_id", "segmentation", "area", "bbox", "iscrowd"]


def instances_json(dataset: Dataset, object_set: ObjectSet | None) -> Iterator[bytes]:
    images = _images(dataset)
    objects = object_set.current() if object_set else None
    labels = sorted(objects.order_by().values_list("label", flat=True).distinct()) if objects is not None else []
    categories = {label: number for number, label in enumerate(labels, 1)}

    def rows() -> Iterator[tuple[Any, ...]]:
        fields = ("image", "label", "mask", "area", "box", "is_crowd", "score")
        found = objects.values_list(*fields).iterator() if objects is not None else ()
        for number, (image_id, label, mask, area, box, is_crowd, score) in enumerate(found, 1):
            image = images[image_id]
            segmentation = {"size": [image["height"], image["width"]], "counts": mask}
            yield number, image["id"], categories[label], segmentation, area, box, int(is_crowd), score

    has_scores = objects is not None and objects.filter(score__isnull=False).exists()
    keys = [*INSTANCE_KEYS, "score"] if has_scores else INSTANCE_KEYS
    listed = [{"id": number, "name": label, "supercategory": ""} for label, number in categories.items()]
    return _file(dataset, images, listed, Table(keys, (row[: len(keys)] for row in rows())))


def captions_json(dataset: Dataset) -> Iterator[bytes]:
    images = _images(dataset)
    captions = dict(dataset.images.values_list("pk", "captions"))
    pairs = ((image["id"], caption) for pk, image in images.items() for caption in captions[pk])
    rows = ((number, *pair) for number, pair in enumerate(pairs, 1))
    return _file(dataset, images, [], Table(["id", "image_id", "caption"], rows))


def _images(dataset: Dataset) -> dict[int, dict[str, Any]]:
    """Where every file is named by a different number, as in COCO itself, that number is its id."""
    rows = sorted(dataset.images.values_list("path", "extension", "width", "height", "pk"))
    files = [row[0].rpartition("/")[2] for row in rows]
    numbers = [int(file) for file in files if file.isdecimal() and len(file) < 16]
    ids = numbers if len(set(numbers)) == len(rows) else range(1, len(rows) + 1)
    return {
        pk: {"id": number, "file_name": f"{path}.{extension}", "width": width, "height": height}
        for number, (path, extension, width, height, pk) in zip(ids, rows, strict=True)
    }


def _file(dataset: Dataset, images: Mapping[int, Any], categories: Iterable[Any], rows: Table) -> Iterator[bytes]:
    info = {"description": dataset.description or dataset.name}
    head = orjson.dumps({"info": info, "licenses": [], "images": list(images.values()), "categories": categories})
    yield head[:-1] + b',"annotations":'
    yield from json_stream(rows)
    yield b"}\n"
