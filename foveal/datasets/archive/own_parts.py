"""This app's parts of a dataset's ZIP: images, subsets, and every version of every set of objects."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

from foveal.datasets.archive.parts import ARCHIVE_PARTS, Keys, Part, owner_of, split_entry
from foveal.datasets.files import HASH_FIELDS
from foveal.datasets.models import Dataset, Image, Subset
from foveal.datasets.objects import Shape, insert_objects
from foveal.datasets.reading.segmentations import segmentation_mask
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError
from foveal.vision.masks import measure_mask

IMAGE_FIELDS = ("path", "extension", "scene", "group", "frame", "split", "captions", *HASH_FIELDS)
SET_FIELDS = ("name", "origin", "version")
OBJECT_FIELDS = (*Shape._fields, "added_in", "removed_in")


def _dump_images(dataset: Dataset, keys: Keys) -> dict[str, Any]:
    images = sorted(dataset.images.values(*IMAGE_FIELDS), key=itemgetter("path"))
    return {"description": dataset.description, "click_sigma": dataset.click_sigma, "images": images}


def _load_images(data: Any, dataset: Dataset, keys: Keys) -> Mapping[str, int]:
    dataset.description, dataset.click_sigma = data["description"], data["click_sigma"]
    dataset.full_clean()
    dataset.save()
    stored = {path: hashes for path, *hashes in dataset.images.values_list("path", *HASH_FIELDS)}
    for image in data["images"]:
        if stored.get(image["path"]) != [image[name] for name in HASH_FIELDS]:
            raise FovealError(f"The files of {image['path']} were changed after the dataset was exported.")
        if image["captions"]:
            Image.objects.filter(pk=keys.images[image["path"]]).update(captions=image["captions"])
    captions = sum(len(image["captions"]) for image in data["images"])
    return {"captions": captions} if captions else {}


def _dump_subsets(dataset: Dataset, keys: Keys) -> Iterator[dict[str, Any]]:
    for subset in dataset.subsets.order_by("pk"):
        yield {"name": subset.name, "rule": subset.rule, "images": sorted(subset.images.values_list("path", flat=True))}


def _load_subsets(data: Any, dataset: Dataset, keys: Keys) -> Mapping[str, int]:
    for entry in data:
        subset = dataset.subsets.create(name=entry["name"], rule=entry["rule"])
        rows = [(subset.pk, keys.images[path]) for path in entry["images"]]
        insert_rows(Subset.images.through, ["subset_id", "image_id"], rows)
    return {"subsets": len(data)} if data else {}


def _dump_objects(dataset: Dataset, keys: Keys) -> Iterator[dict[str, Any]]:
    for each in dataset.object_sets.all():
        rows = each.members.order_by("pk").values_list("pk", "image", *OBJECT_FIELDS).iterator()
        for about, block in split_entry({name: getattr(each, name) for name in SET_FIELDS}, rows):
            objects = []
            for pk, image_id, *values in block:
                keys.objects[pk] = len(keys.objects) + 1
                fields = dict(zip(OBJECT_FIELDS, values, strict=True))
                objects.append({"number": keys.objects[pk], "image": keys.images[image_id], **fields})
            yield about | {"objects": objects}


def _load_objects(data: Any, dataset: Dataset, keys: Keys) -> Mapping[str, int]:
    shapes = {path: (height, width) for path, height, width in dataset.images.values_list("path", "height", "width")}
    for entry in data:
        object_set = owner_of(entry, dataset.object_sets, **{name: entry[name] for name in SET_FIELDS})
        rows = []
        for each in entry["objects"]:
            size, shape = shapes[each["image"]], Shape(*itemgetter(*Shape._fields)(each))
            area, box = measure_mask(segmentation_mask({"size": size, "counts": shape.mask}, size), size)
            rows.append((keys.images[each["image"]], shape, area, box, each["added_in"], each["removed_in"]))
        numbers = (each["number"] for each in entry["objects"])
        keys.objects.update(zip(numbers, insert_objects(object_set, rows), strict=True))
    return {"objects": sum(each["removed_in"] is None for entry in data for each in entry["objects"])}


ARCHIVE_PARTS["images"] = Part(_dump_images, _load_images)
ARCHIVE_PARTS["subsets"] = Part(_dump_subsets, _load_subsets)
ARCHIVE_PARTS["objects"] = Part(_dump_objects, _load_objects)
