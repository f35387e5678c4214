"""A whole dataset, as Foveal exports it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError

from foveal.datasets.archive.parts import (
    ARCHIVE_PARTS,
    FORMAT_VERSION,
    MANIFEST,
    Keys,
    dump_pages,
    image_files,
    place_of,
)
from foveal.datasets.files import content_hash
from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import RECORD_HANDLERS, Contents, Destination, ImageRecord, Store
from foveal.datasets.reading.sources import Source
from foveal.datasets.reading.text import read_json
from foveal.platform.errors import FovealError


@dataclass(frozen=True)
class Archive:
    pages: Mapping[str, bytes]
    """In the order in which they load. Parsed all at once, they would take several times the memory."""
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

    def read(name: str) -> bytes:
        if root + name not in source:
            raise FovealError(f"The dataset's {name} is missing.")
        return source.read(root + name)

    def read_page(name: str) -> bytes:
        if content_hash(content := read(f"{name}.json")) != hashes[name]:
            raise FovealError(f"{name}.json was changed after the dataset was exported.")
        return content

    with _well_formed(MANIFEST):
        manifest = read_json(MANIFEST, read(MANIFEST))
        hashes = dict(manifest["parts"])
        if manifest["version"] > FORMAT_VERSION or any(place_of(name)[0] not in ARCHIVE_PARTS for name in hashes):
            raise FovealError("This dataset was exported by a newer Foveal. Upgrade this one to import it.")
        pages = [name for part in ARCHIVE_PARTS for name in sorted(hashes, key=place_of) if place_of(name)[0] == part]
        for image in read_json("images.json", read_page("images"))["images"]:
            file, *depth_files = (root + name for name in image_files(image))
            about = {name: image[name] for name in ("path", "scene", "group", "frame", "split")}
            contents.add_image(ImageRecord(file, depth_files=depth_files, **about))
    contents.claim(manifests[0], *(f"{root}{name}.json" for name in hashes))
    contents.readers.append(lambda catalogue: [Archive({name: read_page(name) for name in pages}, hashes)])


def plan_archive(archive: Archive, catalogue: Catalogue) -> Store:
    def store(to: Destination) -> Mapping[str, int]:
        if not to.is_new:
            # Its objects' history and its ground truth only make sense together, so it is never merged.
            stored = {name: content_hash(content) for name, content in dump_pages(to.dataset)}
            if not archive.hashes.items() <= stored.items():
                raise FovealError(f"This is a whole dataset, and {to.dataset} is a different one. Give it a new name.")
            return {}
        keys, counts = Keys(to.image_ids), Counter[str]()
        for name, content in archive.pages.items():
            with _well_formed(file := f"{name}.json"):
                counts.update(ARCHIVE_PARTS[place_of(name)[0]].load(read_json(file, content), to.dataset, keys))
        return counts

    return store


@contextmanager
def _well_formed(name: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, ValidationError, DataError, IntegrityError) as error:
        raise FovealError(f"{name} is not as Foveal writes it ({error!r}).") from error


RECORD_HANDLERS[Archive] = plan_archive
