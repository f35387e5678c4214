"""Clicks in a whole dataset's ZIP: for each source, a list of values per column."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

from foveal.annotations.clicks.models import Click
from foveal.datasets.archive.parts import ARCHIVE_PARTS, Keys, Part
from foveal.datasets.models import Dataset
from foveal.datasets.reading.clicks import NUMBER_DETAILS, TEXT_DETAILS, TRUTH_DETAILS
from foveal.platform.bulk import insert_rows

SOURCE_FIELDS = ("name", "file_hash", "simulated", "fastest_ms", "slowest_ms")
CLICK_FIELDS = ("x", "y", "flag", "participant", "order", "time_ms", "duration_ms")
PLAIN_COLUMNS = (*CLICK_FIELDS, *TEXT_DETAILS, *NUMBER_DETAILS, *TRUTH_DETAILS)


def _dump(dataset: Dataset, keys: Keys) -> list[dict[str, Any]]:
    sources = []
    for source in dataset.click_sources.all():
        rows = list(source.clicks.order_by("pk").values_list("image", "cursor_path", *PLAIN_COLUMNS))
        columns = {name: [row[index] for row in rows] for index, name in enumerate(PLAIN_COLUMNS, 2)}
        columns["image"] = [keys.images[row[0]] for row in rows]
        columns["cursor_path"] = [b64encode(row[1]).decode() if row[1] else None for row in rows]
        sources.append({name: getattr(source, name) for name in SOURCE_FIELDS} | {"clicks": columns})
    return sources


def _load(data: Any, dataset: Dataset, keys: Keys) -> Mapping[str, int]:
    for entry in data:
        source = dataset.click_sources.create(**{name: entry[name] for name in SOURCE_FIELDS})
        clicks = entry["clicks"]
        columns = {name: clicks[name] for name in PLAIN_COLUMNS} | {
            "source_id": [source.pk] * len(clicks["x"]),
            "image_id": [keys.images[path] for path in clicks["image"]],
            "cursor_path": [b64decode(path) if path else None for path in clicks["cursor_path"]],
        }
        insert_rows(Click, list(columns), zip(*columns.values(), strict=True))
    return {"clicks": sum(len(entry["clicks"]["x"]) for entry in data)}


ARCHIVE_PARTS["clicks"] = Part(_dump, _load)
