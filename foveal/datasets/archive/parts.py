"""The parts of a whole dataset's ZIP. Each app registers those that it owns, in the order in which they load.

A long part is cut into pages (`clicks.json`, `clicks-2.json`, …), so that memory and files stay small.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import orjson
from django.db.models import Manager, Model

from foveal.datasets.models import Dataset
from foveal.platform.tables import in_blocks

MANIFEST = "foveal.json"
FORMAT_VERSION = 1
PAGE_BYTES = 2**22
ROWS_PER_ENTRY = 5000

Row = TypeVar("Row")
Owner = TypeVar("Owner", bound=Model)


@dataclass
class Keys:
    """Translates between ids and what the files say instead: an image's path, and an object's number."""

    images: Mapping[Any, Any]
    objects: dict[int, int] = field(default_factory=dict)


class Part(NamedTuple):
    """`dump` gives one object, or the entries of a list.

    `load` is given each page in turn and a new dataset that has its images, and counts what it adds by noun.
    """

    dump: Callable[[Dataset, Keys], Iterable[Any]]
    load: Callable[[Any, Dataset, Keys], Mapping[str, int]]


ARCHIVE_PARTS: dict[str, Part] = {}


def split_entry(about: dict[str, Any], rows: Iterable[Row]) -> Iterator[tuple[dict[str, Any], list[Row]]]:
    """An entry with many rows is repeated, with a block of them each time and marked as `continued`."""
    blocks = in_blocks(rows, ROWS_PER_ENTRY)
    yield about, next(blocks, [])
    for block in blocks:
        yield about | {"continued": True}, block


def owner_of(entry: Mapping[str, Any], table: Manager[Owner], **fields: Any) -> Owner:
    """The row that an entry's rows belong to: a new one, or the one that it continues."""
    return table.order_by("-pk")[0] if entry.get("continued") else table.create(**fields)


def dump_pages(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    """Each page's name and JSON. The same dataset always gives the same bytes."""
    keys = Keys(dict(dataset.images.values_list("pk", "path")))
    for name, data in {name: part.dump(dataset, keys) for name, part in ARCHIVE_PARTS.items()}.items():
        for number, page in enumerate([_canonical(data)] if isinstance(data, dict) else _pages(data), 1):
            yield f"{name}-{number}" if number > 1 else name, page


def place_of(page: str) -> tuple[str, int]:
    """The part that a page belongs to, and its number."""
    part, _, number = page.partition("-")
    return part, int(number or 1)


def _pages(entries: Iterable[Any]) -> Iterator[bytes]:
    page, size = list[bytes](), 0
    for entry in entries:
        if size >= PAGE_BYTES:
            yield b"[%b]" % b",".join(page)
            page, size = [], 0
        page.append(_canonical(entry))
        size += len(page[-1])
    yield b"[%b]" % b",".join(page)


def _canonical(data: Any) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_SORT_KEYS)


def image_files(image: Mapping[str, Any]) -> dict[str, str]:
    """The names in the ZIP of an image and then of its depth maps, each with its hash."""
    names = {
        f"images/{image['path']}.{image['extension']}": image["file_hash"],
        f"depth8/{image['path']}.png": image["depth_hash"],
        f"depth16/{image['path']}.png": image["distance_hash"],
    }
    return {name: digest for name, digest in names.items() if digest}
