"""What the writer and the reader of a bundle agree on. docs/reports.md gives the format."""

from collections.abc import Callable, Mapping
from typing import Any

MANIFEST, TRUTH, OBJECTS = "run.json", "truth.json", "objects.json"
FORMAT_VERSION = 1

# An image is recognised by either hash. The other fields can change a result or its interval.
HASHES = ("pixel_hash", "file_hash")
CIRCUMSTANCES = {
    "depth_hash": "depth",
    "distance_hash": "depth",
    "scene": "scene",
    "group": "group",
    "frame": "frame number",
    "captions": "captions",
}
IMAGE_FIELDS = ("id", "path", *HASHES, *CIRCUMSTANCES)

# The keys under which a frozen truth lists ids.
OF_OBJECTS, OF_IMAGES = ("objects", "order", "answers"), ("neighbours",)

Translate = Callable[[int], int]


def translated(truth: Any, objects: Translate, images: Translate, within: Translate | None = None) -> Any:
    """A frozen truth with other ids. Only a list holds ids, since a label such as “order” may be the key of a rank."""
    if isinstance(truth, Mapping):
        by_key = dict.fromkeys(OF_OBJECTS, objects) | dict.fromkeys(OF_IMAGES, images)
        return {
            key: translated(value, objects, images, by_key.get(key))
            if isinstance(value, list | dict) and key != "clicks"
            else value
            for key, value in truth.items()
        }
    if isinstance(truth, list):
        return [translated(each, objects, images, within) for each in truth]
    return within(truth) if within else truth


def object_pins(pinned: Mapping[str, Any]) -> dict[str, Any]:
    """The versions of sets of objects that a run has pinned, by their keys."""
    return {key: pin for key, pin in sorted(pinned.items()) if key.endswith("objects")}
