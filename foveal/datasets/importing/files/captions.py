"""Captions, as a table of image and caption or as a JSON object of captions by image."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import CaptionFile
from foveal.datasets.reading.sheets import IMAGE_NAMES, Schema, Sheet
from foveal.datasets.reading.text import as_text

CAPTIONS = Schema("captions", {"image": IMAGE_NAMES, "caption": ("captions",)})


def from_table(sheet: Sheet, catalogue: Catalogue) -> CaptionFile:
    names, texts = sheet.text("image"), sheet.text("caption")
    cells = [
        cell if isinstance(cell, list) else text for cell, text in zip(sheet.columns["caption"], texts, strict=True)
    ]
    return _collect(sheet.name, names, cells, catalogue, lambda name: sheet.where(names.index(name)))


def is_mapping(data: Any) -> bool:
    values = data.values() if isinstance(data, dict) else ()
    return bool(values) and all(isinstance(text, str | None) for value in values for text in _listed(value))


def from_mapping(file: str, data: dict[str, Any], catalogue: Catalogue) -> CaptionFile:
    return _collect(file, list(data), list(data.values()), catalogue)


def _collect(
    file: str, names: list[str], cells: Sequence[Any], catalogue: Catalogue, where: Callable[[str], str] | None = None
) -> CaptionFile:
    paths = catalogue.resolve(file, names, where)
    captions: defaultdict[str, list[str]] = defaultdict(list)
    for name, cell in zip(names, cells, strict=True):
        if name in paths:
            captions[paths[name]] += filter(None, map(as_text, _listed(cell)))
    return CaptionFile(file, captions)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
