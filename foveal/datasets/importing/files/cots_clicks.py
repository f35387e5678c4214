"""The clicks and cursor paths of COTS's online test, which are published both as CSV and as JSON."""

from dataclasses import replace
from typing import Any

import numpy as np

from foveal.datasets.files import content_hash
from foveal.datasets.importing.records import ClickFile
from foveal.datasets.reading.sheets import Schema, Sheet
from foveal.vision.arrays import Array

AS_TEXT = Schema("clicks", dict.fromkeys(["image", "click", "movement"], ()))
AS_LISTS = Schema("clicks", dict.fromkeys(["image", "click_x", "click_y", "movement_x", "movement_y"], ()))
SCHEMAS = (AS_TEXT, AS_LISTS)
# The web test showed the images 300 pixels wide. COTS does not document this.
CLICK_SPACE = (300, 168.75)
PUNCTUATION = str.maketrans("()[],", "     ")


def read_clicks(sheet: Sheet) -> ClickFile:
    if sheet.schema is AS_TEXT:
        points = [_points(sheet, index, "click") for index in range(len(sheet))]
        x, y = np.array([point[0] if len(point) == 1 else (np.nan, np.nan) for point in points]).T
        paths = [_points(sheet, index, "movement") for index in range(len(sheet))]
    else:
        x, y = sheet.numbers("click_x"), sheet.numbers("click_y")
        paths = [_points(sheet, index, "movement_x", "movement_y") for index in range(len(sheet))]
    columns: dict[str, Any] = {"image": sheet.text("image"), "x": x.tolist(), "y": y.tolist()}
    # The hash is of the clicks, in any order, so that the one file is known as a repeat of the other.
    digest = content_hash(repr(sorted(zip(*columns.values(), strict=True))).encode())
    return ClickFile(
        digest, replace(sheet, columns=columns, headings={key: key for key in columns}), CLICK_SPACE, paths
    )


def _points(sheet: Sheet, index: int, *columns: str) -> Array:
    cells = [sheet.columns[column][index] for column in columns]
    try:
        numbers = np.array(cells if len(cells) > 1 else str(cells[0]).translate(PUNCTUATION).split(), float)
        return numbers.T.reshape(-1, 2)
    except (ValueError, TypeError) as error:
        raise sheet.error(index, columns[0], "is not pairs of numbers") from error
