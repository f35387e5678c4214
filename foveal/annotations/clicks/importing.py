"""Taking a file's clicks into a dataset."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.db.models import F

from foveal.annotations.clicks.click_table import ClickTable
from foveal.annotations.clicks.cursor import pack_path
from foveal.annotations.clicks.models import Click, ClickSource
from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import RECORD_HANDLERS, ClickFile, Destination, Store
from foveal.platform.bulk import insert_rows
from foveal.vision.arrays import Array

DOTS_PER_EXAMPLE = 300
CLICKS_AT_ONCE = 50_000
# A fixation's time is when it began, so the limits on how long an answer may take do not apply.
FIXATION_RULES = {"fastest_ms": 0, "slowest_ms": 2**31 - 1}


def plan_clicks(file: ClickFile, catalogue: Catalogue) -> Store:
    table = ClickTable(file, catalogue)
    for path in catalogue.examples_among(dict.fromkeys(table.paths[table.kept].tolist())):
        shown = table.kept[table.paths[table.kept] == path][:DOTS_PER_EXAMPLE]
        catalogue.examples[path]["dots"] += "".join(f"M{x:.1f} {y:.1f}h0" for x, y in table.points[shown])

    def store(to: Destination) -> Mapping[str, int]:
        new = _not_yet_imported(table, to)
        for (name, simulated), number in table.sources.items():
            if (indices := new[table.source_numbers[new] == number]).size:
                source = _source(table, name, simulated, to)
                for start in range(0, len(indices), CLICKS_AT_ONCE):
                    _insert(table, indices[start : start + CLICKS_AT_ONCE], source, to)
        if repeats := len(table.kept) - len(new):
            catalogue.notes.append(f"{file.sheet.name}: The dataset already has {repeats:,} of these clicks.")
        return {"clicks": len(new)}

    return store


def _not_yet_imported(table: ClickTable, to: Destination) -> Array:
    """A file is known by its hash. Its clicks on an image that was missing the first time are still new."""
    clicks = Click.objects.filter(source__dataset=to.dataset)
    done = set(clicks.filter(source__file_hash=table.file.digest).values_list("image__path", flat=True).distinct())
    new = table.kept[[path not in done for path in table.paths[table.kept]]]
    if "click" in table.sheet and clicks.exists():
        # An export of this very dataset is known by its clicks' ids.
        rows = clicks.values_list("pk", "image", "x", "y").iterator()
        own = {f"{pk} {image} {round(x)} {round(y)}" for pk, image, x, y in rows}
        ids, (x, y) = np.array(table.sheet.text("click"), object), table.points[new].round().astype(int).T
        given = zip(ids[new], map(to.image_ids.get, table.paths[new]), x, y, strict=True)
        new = new[np.fromiter((f"{pk} {image} {x} {y}" not in own for pk, image, x, y in given), bool)]
    return np.asarray(new)


def _source(table: ClickTable, name: str, simulated: bool, to: Destination) -> ClickSource:
    known = {"file_hash": table.file.digest, "simulated": simulated, **({"name": name} if name else {})}
    defaults = {"name": table.sheet.name, **(FIXATION_RULES if table.has_fixations else {}), **known}
    return to.dataset.click_sources.filter(**known).first() or to.dataset.click_sources.create(**defaults)


def _insert(table: ClickTable, indices: Array, source: ClickSource, to: Destination) -> None:
    columns = {name: values[indices] for name, values in table.columns.items()}
    cells = {name: _cells(values) for name, values in columns.items()}
    if "time_ms" in columns and "flag" not in columns:
        limits = source.fastest_ms, source.slowest_ms
        cells["flag"] = [str(Click.time_flag(time, *limits)) for time in columns["time_ms"].tolist()]
    cells["image_id"] = [to.image_ids[each] for each in table.paths[indices]]
    if table.file.paths is not None:
        cells["cursor_path"] = [pack_path(table.file.paths[index] * table.scales[index]) for index in indices]
    add_clicks(source, cells)


def add_clicks(source: ClickSource, columns: Mapping[str, Sequence[Any]]) -> None:
    """From a list of values for each column. Pages tally a file's clicks by the count that is kept here."""
    count = len(columns["x"])
    insert_rows(Click, ["source_id", *columns], zip([source.pk] * count, *columns.values(), strict=True))
    ClickSource.objects.filter(pk=source.pk).update(imported=F("imported") + count)


def _cells(values: Array) -> list[Any]:
    return list((np.where(np.isnan(values), np.array(None), values) if values.dtype == float else values).tolist())


RECORD_HANDLERS[ClickFile] = plan_clicks
