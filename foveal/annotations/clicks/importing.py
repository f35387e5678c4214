"""Taking a file's clicks into a dataset."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from django.db.models import F

from foveal.annotations.clicks import archive  # noqa: F401
from foveal.annotations.clicks.click_table import ClickTable
from foveal.annotations.clicks.cursor import pack_path
from foveal.annotations.clicks.models import Click, ClickSource
from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import RECORD_HANDLERS, ClickFile, Destination, Store
from foveal.platform.bulk import insert_rows
from foveal.vision.arrays import Array

DOTS_PER_EXAMPLE = 300
# A fixation's time is when it began, so the limits on how long an answer may take do not apply.
FIXATION_RULES = {"fastest_ms": 0, "slowest_ms": 2**31 - 1}


def plan_clicks(file: ClickFile, catalogue: Catalogue) -> Store:
    table = ClickTable(file, catalogue)
    for path in catalogue.examples_among(dict.fromkeys(table.paths[table.kept].tolist())):
        shown = table.kept[table.paths[table.kept] == path][:DOTS_PER_EXAMPLE]
        catalogue.examples[path]["dots"] += "".join(f"M{x:.1f} {y:.1f}h0" for x, y in table.points[shown])

    def store(to: Destination) -> Mapping[str, int]:
        by_source = defaultdict(list)
        for index in (new := _not_yet_imported(table, to)):
            by_source[table.sources[index]].append(index)
        for (name, simulated), indices in by_source.items():
            _insert(table, np.array(indices), _source(table, name, simulated, to), to)
        if repeats := len(table.kept) - len(new):
            catalogue.notes.append(f"{file.sheet.name}: The dataset already has {repeats:,} of these clicks.")
        return {"clicks": len(new)}

    return store


def _not_yet_imported(table: ClickTable, to: Destination) -> list[int]:
    """A file is known by its hash. Its clicks on an image that was missing the first time are still new."""
    clicks = Click.objects.filter(source__dataset=to.dataset)
    done = set(clicks.filter(source__file_hash=table.file.digest).values_list("image__path", flat=True).distinct())
    paths, new = table.paths.tolist(), table.kept.tolist()
    new = [index for index in new if paths[index] not in done]
    if "click" in table.sheet:
        # An export of this very dataset is known by its clicks' ids.
        own = {
            (str(pk), path, round(x), round(y)) for pk, path, x, y in clicks.values_list("pk", "image__path", "x", "y")
        }
        ids, points = table.sheet.text("click"), table.points.round().tolist()
        new = [index for index in new if (ids[index], paths[index], *points[index]) not in own]
    return new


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
    cells |= {
        "source_id": [source.pk] * len(indices),
        "image_id": [to.image_ids[each] for each in table.paths[indices]],
    }
    if table.file.paths is not None:
        cells["cursor_path"] = [pack_path(table.file.paths[index] * table.scales[index]) for index in indices]
    insert_rows(Click, list(cells), zip(*cells.values(), strict=True))
    ClickSource.objects.filter(pk=source.pk).update(imported=F("imported") + len(indices))


def _cells(values: Array) -> list[Any]:
    return list((np.where(np.isnan(values), np.array(None), values) if values.dtype == float else values).tolist())


RECORD_HANDLERS[ClickFile] = plan_clicks
