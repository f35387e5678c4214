"""Changing a set of objects."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db import transaction

from foveal.datasets.models import Dataset, Image, ImageObject, ObjectSet
from foveal.platform.bulk import insert_rows
from foveal.vision.masks import measure_mask


class Shape(NamedTuple):
    label: str
    mask: str
    score: float | None = None
    is_crowd: bool = False


NewObject = tuple[int, Shape, int, list[int], int, int | None]
"""Its image's id, shape, area, box, and the versions that added and removed it."""


def main_object_set(dataset: Dataset) -> ObjectSet | None:
    """The set that goes with a dataset's files of ranks and of COCO: the first imported one, or else the first."""
    return dataset.object_sets.filter(origin=ObjectSet.Origin.IMPORTED).first() or dataset.object_sets.first()


def next_version(object_set: ObjectSet) -> int:
    """Call inside the transaction that makes the change."""
    object_set.version = ObjectSet.objects.select_for_update(no_key=True).get(pk=object_set.pk).version + 1
    object_set.save(update_fields=["version"])
    return object_set.version


def insert_objects(object_set: ObjectSet, rows: Sequence[NewObject]) -> list[int]:
    """Returns their ids. Call in a transaction that has made the set, or its next version."""
    columns = ["object_set_id", "image_id", *Shape._fields, "area", "box", "added_in", "removed_in"]
    values = ((object_set.pk, image, *shape, area, str(box), *versions) for image, shape, area, box, *versions in rows)
    insert_rows(ImageObject, columns, values)
    return list(object_set.members.order_by("-pk").values_list("pk", flat=True)[: len(rows)])[::-1]


def add_shapes(object_set: ObjectSet, shapes: Iterable[tuple[Image, Shape]]) -> list[int]:
    """To the version that the current transaction has made. Returns the objects' ids."""
    rows = [
        (image.pk, shape, *measure_mask(shape.mask, image.shape), object_set.version, None) for image, shape in shapes
    ]
    return insert_objects(object_set, rows)


@transaction.atomic
def change_objects(
    *, object_set: ObjectSet, add: Mapping[int, Iterable[Shape]] | None = None, remove: Collection[int] = ()
) -> list[int]:
    """Make the next version, adding shapes by image id and removing objects by id. Returns the new objects' ids."""
    next_version(object_set)
    object_set.members.filter(pk__in=remove, removed_in=None).update(removed_in=object_set.version)
    images = Image.objects.filter(dataset=object_set.dataset_id).only("width", "height").in_bulk(add or {})
    return add_shapes(object_set, ((images[pk], shape) for pk, shapes in (add or {}).items() for shape in shapes))
