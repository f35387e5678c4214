"""Taking a file's clicks into a dataset."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from foveal.annotations.clicks.cursor import pack_path
from foveal.annotations.clicks.models import Click
from foveal.datasets.importing.records import RECORD_HANDLERS, Addition, Catalogue, ClickFile
from foveal.datasets.models import Dataset
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError

if TYPE_CHECKING:
    import pandas as pd


def plan_clicks(file: ClickFile, catalogue: Catalogue) -> Addition:
    problems: list[str] = []
    rows = _in_pixels(_on_known_images(file, catalogue, problems), file, catalogue, problems)
    return Addition(
        "clicks", len(_not_yet_imported(rows, file, catalogue.dataset)), partial(_store, rows, file), problems
    )


def _on_known_images(file: ClickFile, catalogue: Catalogue, problems: list[str]) -> "pd.DataFrame":
    paths = {}
    for name, numbers in file.rows.groupby("image", sort=False, dropna=False).groups.items():
        try:
            paths[name] = catalogue.names.find(str(name))
        except FovealError as error:
            problems.append(f"{_where(file, numbers)}: {error}")
    return file.rows.assign(image=file.rows["image"].map(paths)).dropna(subset="image")


def _in_pixels(rows: "pd.DataFrame", file: ClickFile, catalogue: Catalogue, problems: list[str]) -> "pd.DataFrame":
    height, width = (
        rows["image"].map({path: shape[axis] for path, shape in catalogue.shapes.items()}) for axis in (0, 1)
    )
    if file.space:
        across, down = file.space
        rows = rows.assign(x=rows["x"] * width / across, y=rows["y"] * height / down)
        if "path" in rows:
            sized = zip(rows["path"], width, height, strict=True)
            rows["path"] = [path * (w / across, h / down) for path, w, h in sized]
    inside = rows["x"].between(0, width, "left") & rows["y"].between(0, height, "left")
    if not inside.all():
        problems.append(f"{_where(file, rows.index[~inside])}: The point is missing, or outside its image.")
    return rows[inside]


def _where(file: ClickFile, numbers: "pd.Index") -> str:
    return f"{file.name}, row {numbers[0]}" + (f" and {len(numbers) - 1:,} more" if len(numbers) > 1 else "")


def _not_yet_imported(rows: "pd.DataFrame", file: ClickFile, dataset: Dataset | None) -> "pd.DataFrame":
    """A file is known by its hash. Its clicks on an image that was missing the first time are still new."""
    earlier = Click.objects.filter(source__dataset=dataset, source__file_hash=file.digest)
    return rows[~rows["image"].isin(set(earlier.values_list("image__path", flat=True).distinct()))]


def _store(rows: "pd.DataFrame", file: ClickFile, dataset: Dataset, image_ids: Mapping[str, int]) -> int:
    rows = _not_yet_imported(rows, file, dataset)
    if rows.empty:
        return 0
    source, _ = dataset.click_sources.get_or_create(file_hash=file.digest, defaults={"name": file.name})
    columns = {"source_id": [source.pk] * len(rows), "image_id": [image_ids[path] for path in rows["image"]]}
    columns |= {"x": rows["x"].tolist(), "y": rows["y"].tolist()}
    paths = {"cursor_path": map(pack_path, rows["path"])} if "path" in rows else {}
    insert_rows(Click, [*columns, *paths], zip(*columns.values(), *paths.values(), strict=True))
    return len(rows)


RECORD_HANDLERS[ClickFile] = plan_clicks
