"""Choosing images: by what they have, by subset, and by name of dataset."""

import hashlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from foveal.datasets.models import Dataset, Image, ImageObject, Subset
from foveal.datasets.queries import Row
from foveal.datasets.reading.text import normal_label
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.platform.projects import lock_project


class Trait(NamedTuple):
    """Something that an image can have. `remedy` says how to get it."""

    noun: str
    remedy: str
    condition: Callable[[], Q]


def _has_object(**lookups: object) -> Q:
    return Q(Exists(ImageObject.objects.filter(image=OuterRef("pk"), removed_in=None, **lookups)))


TRAITS = {
    "depth": Trait(
        "depth", "Import each image with a NAME_depth.png beside it.", lambda: ~Q(depth_hash="", distance_hash="")
    ),
    "objects": Trait("objects", "Import masks with the images, or a COCO file.", _has_object),
    "face": Trait("a face", "Add objects labelled “face”.", lambda: _has_object(label="face")),
}


def having(images: QuerySet[Image], traits: Iterable[str]) -> QuerySet[Image]:
    return images.filter(*(TRAITS[name].condition() for name in traits))


def with_label(images: QuerySet[Image], label: str) -> QuerySet[Image]:
    return images.filter(_has_object(label__in=[label, normal_label(label)]))


def images_of(dataset: Dataset, subset: Subset | None = None) -> QuerySet[Image]:
    return (dataset.images.filter(subsets=subset) if subset else dataset.images.all()).order_by("path")


def find_named(rows: QuerySet[Row], name: str, owner: object) -> Row:
    if row := rows.filter(name=name).first():
        return row
    known = ", ".join(rows.order_by("name").values_list("name", flat=True)) or "none yet"
    raise FovealError(f"{owner} has no {rows.model._meta.verbose_name} called {name!r}. It has: {known}.")


def find_dataset(project: Project, name: str) -> Dataset:
    return find_named(project.datasets.all(), name, f"The project {project.slug}")


def find_subset(dataset: Dataset, name: str | None) -> Subset | None:
    return find_named(dataset.subsets.all(), name, dataset) if name else None


@transaction.atomic
def create_subset(
    *,
    dataset: Dataset,
    name: str,
    folder: str = "",
    split: str = "",
    label: str = "",
    has: Iterable[str] = (),
    sample: int | None = None,
    seed: int | None = None,
) -> Subset:
    """Select the images that meet every given condition, and then a seeded sample of those."""
    lock_project(dataset.project)
    if dataset.subsets.filter(name=name).exists():
        raise FovealError(f"{dataset} already has a subset called {name!r}.")
    images = having(dataset.images.all(), has)
    if folder:
        images = images.filter(path__istartswith=folder.strip("/") + "/")
    if split:
        images = images.filter(split__iexact=split)
    if label:
        images = with_label(images, label)
    # Ordering by a hash makes the sample depend on nothing but the seed and the paths.
    rows = sorted(
        images.values_list("path", "pk"), key=lambda row: hashlib.sha256(f"{seed or 0}:{row[0]}".encode()).digest()
    )
    if not rows:
        raise FovealError("No image meets those conditions.")
    rule = {"folder": folder, "split": split, "label": label, "has": list(has), "sample": sample, "seed": seed}
    subset = dataset.subsets.create(name=name, rule={key: value for key, value in rule.items() if value})
    insert_rows(Subset.images.through, ["subset_id", "image_id"], [(subset.pk, pk) for _, pk in rows[:sample]])
    return subset
