"""A whole dataset, as Foveal exports it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError

from foveal.datasets.archive.parts import (
    ARCHIVE_PARTS,
    FORMAT_VERSION,
    MANIFEST,
    Keys,
    digests,
    dump_parts,
    image_files,
)
from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import RECORD_HANDLERS, Contents, Destination, ImageRecord, Store
from foveal.datasets.reading.sources import Source
from foveal.datasets.reading.text import read_json
from foveal.platform.errors import FovealError


@dataclass(frozen=True)
class Archive:
    parts: Mapping[str, Any]
    hashes: Mapping[str, str]


def claim(source: Source, contents: Contents) -> None:
    manifests = [name for name in contents.unclaimed if name.rpartition("/")[2] == MANIFEST]
    if not manifests:
        return
    if len(manifests) > 1:
        raise FovealError(f"{manifests[0]} and {manifests[1]} each describe a whole dataset. Import them apart.")
    root = manifests[0].removesuffix(MANIFEST)
    contents.layouts.append("Foveal dataset")
    contents.all_or_nothing = True

    def read(name: str) -> Any:
        if root + name not in source:
            raise FovealError(f"The dataset's {name} is missing.")
        return read_json(name, source.read(root + name))

    def read_parts(*names: str) -> Archive:
        parts = {name: read(f"{name}.json") for name in names}
        if changed := [name for name, digest in digests(parts).items() if digest != hashes[name]]:
            raise FovealError(f"{changed[0]}.json was changed after the dataset was exported.")
        return Archive(parts, hashes)

    with _well_formed(MANIFEST):
        manifest = read(MANIFEST)
        hashes = dict(manifest["parts"])
        if manifest["version"] > FORMAT_VERSION or hashes.keys() - ARCHIVE_PARTS.keys():
            raise FovealError("This dataset was exported by a newer Foveal. Upgrade this one to import it.")
        for image in read_parts("images").parts["images"]["images"]:
            file, *depth_files = (root + name for name in image_files(image))
            about = {name: image[name] for name in ("path", "scene", "group", "frame", "split")}
            contents.add_image(ImageRecord(file, depth_files=depth_files, **about))
    contents.claim(manifests[0], *(f"{root}{name}.json" for name in hashes))
    contents.readers.append(lambda catalogue: [read_parts(*hashes)])


def plan_archive(archive: Archive, catalogue: Catalogue) -> Store:
    def store(to: Destination) -> Mapping[str, int]:
        if not to.is_new:
            # Its objects' history and its ground truth only make sense together, so it is never merged.
            if not archive.hashes.items() <= digests(dump_parts(to.dataset)).items():
                raise FovealError(f"This is a whole dataset, and {to.dataset} is a different one. Give it a new name.")
            return {}
        keys, counts = Keys(to.image_ids), Counter[str]()
        for name in filter(archive.parts.__contains__, ARCHIVE_PARTS):
            with _well_formed(f"{name}.json"):
                counts.update(ARCHIVE_PARTS[name].load(archive.parts[name], to.dataset, keys))
        return counts

    return store


@contextmanager
def _well_formed(name: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, ValidationError, DataError, IntegrityError) as error:
        raise FovealError(f"{name} is not as Foveal writes it ({error!r}).") from error


RECORD_HANDLERS[Archive] = plan_archive
