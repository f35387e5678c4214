"""Adding a what-if's image to a dataset, so that a click study can show it to people."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from foveal.datasets.files import read_original, read_pixels, store_image, store_original
from foveal.datasets.models import Dataset, Image, ImageObject, ObjectSet
from foveal.datasets.objects import Shape, change_objects
from foveal.datasets.reading.images import decode_depth
from foveal.evaluation.kinds.manipulate.what_if import WhatIf
from foveal.platform.errors import FovealError
from foveal.platform.projects import lock_project
from foveal.vision.editing import remove_from_depth
from foveal.vision.labels import exchange_label
from foveal.vision.masks import encode_mask
from foveal.vision.overlays import encode_png

DEPTH_FIELDS = ("depth_hash", "distance_hash")
COPIED_FIELDS = ("extension", "width", "height", "split", "captions", "file_hash", "pixel_hash", *DEPTH_FIELDS)


def default_dataset_name(image: Image) -> str:
    return f"{image.dataset.name[:90]} what-ifs"


def add_to_dataset(*, what_if: WhatIf, name: str) -> Image:
    """The original joins too, in one scene with the edit, which studies and intervals then treat as related."""
    if not 0 < len(name := name.strip()) <= 100:
        raise FovealError("A dataset's name needs 1 to 100 characters.")
    source = what_if.image
    objects = [(each, "" if left is None else encode_mask(left)) for each, _, left in what_if.objects()]
    project, content = source.dataset.project, encode_png(what_if.edit(read_pixels(source)))
    depths = {
        field: encode_png(remove_from_depth(decode_depth(read_original(source, digest)), what_if.holes))
        for field in DEPTH_FIELDS
        if (digest := getattr(source, field))
    }
    with transaction.atomic():
        lock_project(project)  # Or the files could be freed as unused before their row exists.
        credit = {"description": source.dataset.description, "click_sigma": source.dataset.click_sigma}
        dataset, _ = project.datasets.get_or_create(name=name, defaults=credit)
        original = _original_in(dataset, what_if, (each for each, _ in objects))
        fields: dict[str, Any] = store_image(project.pk, content)
        if same := dataset.images.filter(scene=original.scene, pixel_hash=fields["pixel_hash"]).first():
            return same
        fields |= {field: store_original(project.pk, depth) for field, depth in depths.items()}
        related = {"scene": original.scene, "group": original.group, "split": original.split}
        edited = dataset.images.create(path=_free_path(dataset, what_if), extension="png", **related, **fields)
        _add_objects(edited, what_if, [_shape(each, left) for each, left in objects if left])
        return edited


def _original_in(dataset: Dataset, what_if: WhatIf, objects: Iterable[ImageObject]) -> Image:
    source = what_if.image
    fields = {name: getattr(source, name) for name in ("scene", "group", *COPIED_FIELDS)}
    original, is_new = dataset.images.get_or_create(path=source.path, defaults=fields)
    if original.pixel_hash != source.pixel_hash:
        raise FovealError(f"{dataset} has a different image called {source.path}. Choose another dataset.")
    if is_new:
        _add_objects(original, what_if, [_shape(each, each.mask) for each in objects])
    if not original.scene:
        original.scene = original.path
        original.save(update_fields=["scene"])
    return original


def _free_path(dataset: Dataset, what_if: WhatIf) -> str:
    label = "".join(each for each in exchange_label(what_if.removed.label) if each.isalnum() or each == "_")
    stem = f"{what_if.image.path}_without_{label[:40] or 'object'}"
    taken = set(dataset.images.filter(path__startswith=stem).values_list("path", flat=True))
    return next(path for path in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 2))) if path not in taken)


def _shape(like: ImageObject, mask: str) -> Shape:
    return Shape(like.label, mask, like.score, like.is_crowd)


def _add_objects(image: Image, what_if: WhatIf, shapes: list[Shape]) -> None:
    like: ObjectSet = what_if.removed.object_set
    object_set, _ = image.dataset.object_sets.get_or_create(name=like.name, defaults={"origin": like.origin})
    change_objects(object_set=object_set, add={image.pk: shapes})
