"""Changing a set of objects."""

from collections.abc import Collection, Iterable, Mapping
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


def main_object_set(dataset: Dataset) -> ObjectSet | None:
    """The set that is meant where none is named: the first imported one, or else the first."""
    return dataset.object_sets.filter(origin=ObjectSet.Origin.IMPORTED).first() or dataset.object_sets.first()


def next_version(object_set: ObjectSet) -> int:
    """Call inside the transaction that makes the change."""
    object_set.version = ObjectSet.objects.select_for_update(no_key=True).get(pk=object_set.pk).version + 1
    object_set.save(update_fields=["version"])
    return object_set.version


def insert_objects(object_set: ObjectSet, rows: Iterable[tuple[int, Shape, int, list[int], int, int | None]]) -> None:
    """Many objects at once, each as its image's id, shape, area, box, and the versions that added and removed it."""
    columns = ["object_set_id", "image_id", *Shape._fields, "area", "box", "added_in", "removed_in"]
    values = ((object_set.pk, image, *shape, area, str(box), *versions) for image, shape, area, box, *versions in rows)
    insert_rows(ImageObject, columns, values)


@transaction.atomic
def change_objects(
    *, object_set: ObjectSet, add: Mapping[int, Iterable[Shape]] | None = None, remove: Collection[int] = ()
) -> list[ImageObject]:
    """Make the next version, adding shapes by image id and removing objects by id. Returns the new objects."""
    next_version(object_set)
    object_set.members.filter(pk__in=remove, removed_in=None).update(removed_in=object_set.version)
    images = Image.objects.filter(dataset=object_set.dataset_id).only("width", "height").in_bulk(add or {})
    added = []
    for image_id, shapes in (add or {}).items():
        for shape in shapes:
            area, box = measure_mask(shape.mask, images[image_id].shape)
            measured = {"area": area, "box": box, "added_in": object_set.version}
            added.append(ImageObject(object_set=object_set, image_id=image_id, **shape._asdict(), **measured))
    return ImageObject.objects.bulk_create(added, batch_size=1000)
