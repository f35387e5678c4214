"""The COTS dataset (Seychell, Debono, Bugeja, Borg and Sacco, IEEE Access 2021), as it is published."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from foveal.datasets.files import content_hash
from foveal.datasets.importing.records import ClickFile, ImageRecord, Layout
from foveal.datasets.reading.sheets import Schema
from foveal.datasets.reading.sources import Source
from foveal.datasets.reading.tables import read_table
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array

COLOUR = re.compile(r"(?P<stem>(?:.*/)?(?P<frame>[^/]+))_colour\.jpe?g", re.IGNORECASE)
OBJECT_MASK = re.compile(r"(?P<folder>.*/|)masks/(?:[^/]*_)?(?P<frame>\d+)_colour_mask[^/]*\.png", re.IGNORECASE)
SCENE_SUFFIX = re.compile(r"(_(n?w|no|oc)\d*)+$", re.IGNORECASE)
PART = re.compile(r"(?:^|/)(Part \d)", re.IGNORECASE)
# The web test showed the images 300 pixels wide. COTS does not document this.
CLICK_SPACE = (300, 168.75)


def _recognises(source: Source) -> bool:
    names = source.names
    return any(map(COLOUR.fullmatch, names)) and any(re.search(r"_depth(8|16)\.png$", name, re.I) for name in names)


def _images(source: Source) -> Iterator[ImageRecord]:
    files = {name.lower(): name for name in source.names}
    masks = defaultdict(list)
    for mask in filter(None, map(OBJECT_MASK.fullmatch, source.names)):
        masks[mask["folder"] + mask["frame"]].append(mask.string)
    for match in filter(None, map(COLOUR.fullmatch, source.names)):
        file, stem = PurePosixPath(match.string), match["stem"].lower()
        numbered, part = match["frame"].isdecimal(), PART.search(match.string)
        scene = file.parent.name if numbered else ""
        yield ImageRecord(
            file=match.string,
            scene=scene,
            group=SCENE_SUFFIX.sub("", scene),
            frame=int(match["frame"]) if numbered else None,
            split=part[1].capitalize() if part else "",
            depth_files=[files[name] for bits in (8, 16) if (name := f"{stem}_depth{bits}.png") in files],
            mask_files=masks[match["stem"]],
            colour_mask_file=files.get(
                str(file.parent.parent / "masks" / file.parent.name / f"{file.stem}.png").lower(), ""
            ),
        )


def _clicks(source: Source, options: Mapping[str, Any]) -> Iterator[ClickFile]:
    """The CSV and JSON files hold the same clicks, so only the first is read."""
    name = next((name for name in source.names if re.search(r"click_movement\.(csv|json)$", name, re.I)), None)
    if name is None:
        return
    content = source.read(name)
    try:
        if name.lower().endswith(".csv"):
            rows = _frame(name, content, ["image", "click", "movement"])
            rows[["x", "y"]] = rows["click"].str.extract(r"^\(\s*(-?[\d.]+),\s*(-?[\d.]+)\)$").astype(float)
            rows["path"] = rows["movement"].map(_points)
        else:
            rows = _frame(name, content, ["image", "click_x", "click_y", "movement_x", "movement_y"])
            rows[["x", "y"]] = rows[["click_x", "click_y"]].astype(float)
            rows["path"] = [np.array(xy, float).T for xy in zip(rows["movement_x"], rows["movement_y"], strict=True)]
    except ValueError as error:
        raise FovealError(f"{name} has a click or cursor path that is not pairs of numbers: {error}.") from error
    yield ClickFile(name, content_hash(content), rows[["image", "x", "y", "path"]], CLICK_SPACE)


def _frame(name: str, content: bytes, columns: list[str]) -> Any:
    import pandas as pd

    sheet = read_table(name, content, Schema("clicks", dict.fromkeys(columns, ())))
    return pd.DataFrame(sheet.columns, sheet.rows)


def _points(text: str) -> Array:
    return np.array(re.findall(r"-?[\d.]+", text), float).reshape(-1, 2)


LAYOUT = Layout("COTS", _recognises, _images, _clicks)
