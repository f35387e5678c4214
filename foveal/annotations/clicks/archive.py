"""Clicks in a whole dataset's ZIP: for each source, a list of values per column."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from typing import Any

from foveal.annotations.clicks.importing import add_clicks
from foveal.datasets.archive.parts import ARCHIVE_PARTS, Keys, Part, owner_of, split_entry
from foveal.datasets.models import Dataset
from foveal.datasets.reading.clicks import DETAILS

SOURCE_FIELDS = ("name", "file_hash", "simulated", "fastest_ms", "slowest_ms")
CLICK_FIELDS = ("x", "y", "flag", "participant", "order", "time_ms", "duration_ms")
PLAIN_COLUMNS = (*CLICK_FIELDS, *DETAILS)


def _dump(dataset: Dataset, keys: Keys) -> Iterator[dict[str, Any]]:
    for source in dataset.click_sources.all():
        rows = source.clicks.order_by("pk").values_list("image", "cursor_path", *PLAIN_COLUMNS).iterator()
        for about, block in split_entry({name: getattr(source, name) for name in SOURCE_FIELDS}, rows):
            images, paths, *plain = zip(*block, strict=True) if block else [()] * (2 + len(PLAIN_COLUMNS))
            columns: dict[str, Any] = dict(zip(PLAIN_COLUMNS, plain, strict=True))
            columns["image"] = [keys.images[image] for image in images]
            columns["cursor_path"] = [b64encode(path).decode() if path else None for path in paths]
            yield about | {"clicks": columns}


def _load(data: Any, dataset: Dataset, keys: Keys) -> Mapping[str, int]:
    for entry in data:
        source = owner_of(entry, dataset.click_sources, **{name: entry[name] for name in SOURCE_FIELDS})
        clicks = entry["clicks"]
        columns = {name: clicks[name] for name in PLAIN_COLUMNS} | {
            "image_id": [keys.images[path] for path in clicks["image"]],
            "cursor_path": [b64decode(path) if path else None for path in clicks["cursor_path"]],
        }
        add_clicks(source, columns)
    return {"clicks": sum(len(entry["clicks"]["x"]) for entry in data)}


ARCHIVE_PARTS["clicks"] = Part(_dump, _load)
