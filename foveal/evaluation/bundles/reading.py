"""Opening a bundle, and finding its images and objects in a dataset."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import orjson

from foveal.datasets.files import content_hash
from foveal.datasets.models import Dataset, ObjectSet
from foveal.datasets.names import unused_name
from foveal.datasets.objects import Shape, change_objects
from foveal.evaluation.bundles import layout
from foveal.evaluation.truth import object_pin
from foveal.platform.errors import FovealError

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Bundle:
    manifest: dict[str, Any]
    files: Mapping[str, bytes]
    images: Sequence[Row]
    objects: Mapping[str, Sequence[Row]]


def read_bundle(path: Path) -> Bundle:
    """It may have been unpacked and zipped again, inside a folder."""
    with well_formed(path), zipfile.ZipFile(path) as archive:
        found = [name for name in archive.namelist() if name.rpartition("/")[2] == layout.MANIFEST]
        if len(found) != 1:
            raise FovealError(f"{path} is not one run's bundle: it has {len(found)} files called {layout.MANIFEST}.")
        manifest = orjson.loads(archive.read(found[0]))
        if manifest["version"] > layout.FORMAT_VERSION:
            raise FovealError(f"{path} was made by a newer Foveal. Upgrade this one to repeat it.")
        files = {name: archive.read(found[0].removesuffix(layout.MANIFEST) + name) for name in manifest["files"]}
        if changed := [name for name, digest in manifest["files"].items() if content_hash(files[name]) != digest]:
            raise FovealError(f"{changed[0]} in {path} was changed after the bundle was made.")
        return Bundle(manifest, files, orjson.loads(files[layout.TRUTH]), orjson.loads(files[layout.OBJECTS]))


@contextmanager
def well_formed(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FovealError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise FovealError(f"{path} is damaged, or is not a run's bundle ({error}).") from error


def find_images(bundle: Bundle, dataset: Dataset) -> dict[int, Row]:
    """The dataset's images, by the bundle's ids. Of several with the same pixels, that with the most like path."""
    alike = defaultdict(list)
    for image in dataset.images.order_by("path").values(*layout.IMAGE_FIELDS):
        for name in layout.HASHES:
            alike[image[name]].append(image)
    found, taken, lacking = {}, set[int](), []
    for wanted in bundle.images:
        if free := [each for name in layout.HASHES for each in alike[wanted[name]] if each["id"] not in taken]:
            found[wanted["id"]] = max(free, key=lambda each: _shared_ending(each["path"], wanted["path"]))
            taken.add(found[wanted["id"]]["id"])
        else:
            lacking.append(wanted["path"])
    if lacking:
        raise FovealError(
            f"{dataset} lacks {len(lacking):,} of the bundle's {len(bundle.images):,} images, such as {lacking[0]}. "
            "Import the same files, or name another dataset with --dataset."
        )
    return found


def _shared_ending(one: str, other: str) -> int:
    pairs = zip(f"^/{one}".split("/")[::-1], f"^/{other}".split("/")[::-1], strict=False)
    return next((count for count, (first, second) in enumerate(pairs) if first != second), len(one) + 2)


def restore_objects(
    dataset: Dataset, objects: Sequence[Row], image_ids: Mapping[int, int], pin: Row
) -> tuple[dict[str, Any], dict[int, int]]:
    """A pin of a set that has exactly these objects on the bundle's images, and their ids there by the bundle's.

    The set is added if the dataset has none like it.
    """
    wanted = _by_image({**each, "image": image_ids[each["image"]]} for each in objects)
    shapes = {image_id: [_shape(each) for each in rows] for image_id, rows in wanted.items()}
    sets, images = list(dataset.object_sets.all()), set(image_ids.values())
    candidates = [(each, pin["version"]) for each in sets if each.name == pin["name"] and each.version > pin["version"]]
    for object_set, version in (*candidates, *((each, each.version) for each in sets)):
        held = _held(object_set, version, images)
        if shapes == {image_id: [_shape(each) for each in rows] for image_id, rows in held.items()}:
            break
    else:
        name = unused_name(f"{pin['name'][:70]} (from a bundle)", {each.name for each in sets})
        object_set = dataset.object_sets.create(name=name, origin=ObjectSet.Origin.IMPORTED)
        change_objects(object_set=object_set, add=shapes)
        held = _held(object_set, version := object_set.version, images)
    ids = {old["id"]: new["id"] for image in wanted for old, new in zip(wanted[image], held[image], strict=True)}
    return object_pin(object_set, version), ids


def _held(object_set: ObjectSet, version: int, images: Collection[int]) -> dict[int, list[Row]]:
    rows = object_set.at(version).values("id", "image", *Shape._fields).iterator()
    return _by_image(row for row in rows if row["image"] in images)


def _by_image(objects: Iterable[Row]) -> dict[int, list[Row]]:
    groups = defaultdict(list)
    for each in objects:
        groups[each["image"]].append(each)
    return groups


def _shape(row: Row) -> Shape:
    return Shape(*itemgetter(*Shape._fields)(row))
