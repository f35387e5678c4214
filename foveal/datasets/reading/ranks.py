"""Category ranks from a file: the JSON exchange format, or a table of image, label and rank. Needs no database."""

from collections.abc import Iterable, Iterator
from typing import Any

from foveal.datasets.names import normal_name
from foveal.datasets.reading.numbers import parse_number
from foveal.datasets.reading.sheets import IMAGE_NAMES, Schema, Sheet
from foveal.datasets.reading.tables import json_table, read_table
from foveal.datasets.reading.text import JSON_SUFFIXES, as_text, normal_label, read_json
from foveal.platform.errors import FovealError

Ranks = dict[str, dict[str, int]]
Entry = tuple[str, str, str, Any]

RANKS = Schema(
    "ranks",
    {"image": IMAGE_NAMES, "label": ("category", "class", "category_name"), "rank": ("importance",)},
    {"simulated": ()},
)


def read_ranks(name: str, content: bytes) -> Ranks:
    """Ranks from 0 to 4 by image and label. Image names lose their extension, and labels are normalised."""
    if not name.lower().endswith(JSON_SUFFIXES):
        return table_ranks(read_table(name, content, RANKS))
    data = read_json(name, content)
    return exchange_ranks(name, data) if is_exchange(data) else table_ranks(json_table(name, data, RANKS))


def is_exchange(data: Any) -> bool:
    is_nested = isinstance(data, dict) and any(isinstance(labels, dict) for labels in data.values())
    return is_nested and not RANKS.locate(list(data)) and not any(isinstance(part, list) for part in data.values())


def exchange_ranks(name: str, data: dict[str, Any]) -> Ranks:
    def entries() -> Iterator[Entry]:
        for image, labels in data.items():
            if not isinstance(labels, dict):
                raise FovealError(f'{name}, image “{image}”: Its ranks must be an object, such as {{"dog": 4}}.')
            for label, rank in labels.items() or [("", None)]:
                yield f"{name}, image “{image}”", image, label, rank

    return _collect(entries())


def table_ranks(sheet: Sheet) -> Ranks:
    places = map(sheet.where, range(len(sheet)))
    return _collect(zip(places, sheet.text("image"), sheet.text("label"), sheet.columns["rank"], strict=True))


def _collect(entries: Iterable[Entry]) -> Ranks:
    """An entry with neither label nor rank is an image in which nothing was ranked."""
    ranks: Ranks = {}
    for where, name, label, cell in entries:
        if not (image := normal_name(name)):
            raise FovealError(f"{where}: The image's name is missing.")
        labels, label = ranks.setdefault(image, {}), normal_label(label)
        if not label and not as_text(cell):
            continue
        if not label:
            raise FovealError(f"{where}: The label is missing.")
        rank = _rank(cell, where, label)
        if labels.setdefault(label, rank) != rank:
            raise FovealError(f"{where}: {label} in {image} is ranked both {labels[label]} and {rank}. Keep one.")
    return ranks


def _rank(cell: Any, where: str, label: str) -> int:
    try:
        return range(5).index(parse_number(cell))  # type: ignore[arg-type]
    except (ValueError, OverflowError) as error:
        cause = f"is “{as_text(cell)[:60]}”" if as_text(cell) else "is missing"
        raise FovealError(f"{where}: The rank of {label} {cause}. It must be a whole number from 0 to 4.") from error
