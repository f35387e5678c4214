"""The parts of a whole dataset's ZIP. Each app registers those that it owns, in the order in which they load."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from foveal.datasets.files import content_hash
from foveal.datasets.models import Dataset

MANIFEST = "foveal.json"
FORMAT_VERSION = 1


@dataclass
class Keys:
    """Translates between ids and what the files say instead: an image's path, and an object's number."""

    images: Mapping[Any, Any]
    objects: dict[int, int] = field(default_factory=dict)


class Part(NamedTuple):
    """`load` is given a new dataset that has its images, and counts what it adds by noun."""

    dump: Callable[[Dataset, Keys], Any]
    load: Callable[[Any, Dataset, Keys], Mapping[str, int]]


ARCHIVE_PARTS: dict[str, Part] = {}


def dump_parts(dataset: Dataset) -> dict[str, Any]:
    keys = Keys(dict(dataset.images.values_list("pk", "path")))
    return {name: part.dump(dataset, keys) for name, part in ARCHIVE_PARTS.items()}


def canonical(data: Any) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_SORT_KEYS)


def digests(parts: Mapping[str, Any]) -> dict[str, str]:
    return {name: content_hash(canonical(data)) for name, data in parts.items()}


def image_files(image: Mapping[str, Any]) -> dict[str, str]:
    """The names in the ZIP of an image and then of its depth maps, each with its hash."""
    names = {
        f"images/{image['path']}.{image['extension']}": image["file_hash"],
        f"depth8/{image['path']}.png": image["depth_hash"],
        f"depth16/{image['path']}.png": image["distance_hash"],
    }
    return {name: digest for name, digest in names.items() if digest}
