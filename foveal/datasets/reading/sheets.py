"""The columns of a table that has been read, and messages that say where in its file a value is."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from foveal.datasets.reading.numbers import decimal_marks, parse_number
from foveal.datasets.reading.text import as_text
from foveal.platform.errors import FovealError
from foveal.platform.tables import FORMULA_STARTS
from foveal.vision.arrays import Array

IMAGE_NAMES = ("image_name", "file_name", "file", "image_file", "image_path", "img", "stimulus", "image_id")
TRUTH_VALUES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}
ROWS_THAT_SHOW_THE_MARK = 5000


@dataclass(frozen=True)
class Schema:
    """The columns of a kind of table, each with the other names that it goes by, best first."""

    noun: str
    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def locate(self, header: Sequence[Any]) -> dict[str, int] | None:
        """Where each column is, if this is the table's header. Case, spaces and punctuation do not count."""
        names = [plain_name(cell) for cell in header]
        found = {}
        for column, others in {**self.required, **self.optional}.items():
            if name := next((name for name in map(plain_name, (column, *others)) if name in names), None):
                found[column] = names.index(name)
            elif column in self.required:
                return None
        return found


def plain_name(cell: Any) -> str:
    return re.sub(r"[\W_]+", "", as_text(cell).lower())


@dataclass
class Sheet:
    name: str
    schema: Schema
    columns: Mapping[str, Sequence[Any]]
    rows: Sequence[int]
    """The number of each row, as a spreadsheet shows it."""
    headings: dict[str, str]
    """What the file calls each column."""
    unused: list[str]
    delimiter: str = ""
    is_json: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def where(self, *indices: int) -> str:
        more = f" and {len(indices) - 1:,} more" if len(indices) > 1 else ""
        return f"{self.name}, {'item' if self.is_json else 'row'} {self.rows[indices[0]]}{more}"

    def error(self, index: int, column: str, cause: str) -> FovealError:
        value = as_text(self.columns[column][index])[:60]
        return FovealError(f"{self.where(index)}: The {self.headings[column]} “{value}” {cause}.")

    def text(self, column: str) -> list[str]:
        """The apostrophe with which an export keeps text from becoming a formula is taken off again."""
        cells = list(map(str.strip if self.delimiter else as_text, self.columns[column]))
        if self.is_json:
            return cells
        return [cell[1:] if cell[:1] == "'" and cell.startswith(FORMULA_STARTS, 1) else cell for cell in cells]

    def numbers(self, column: str) -> Array:
        """NaN where a cell is empty."""
        cells = self.columns[column]
        if self._decimal_mark(".") == ".":
            with suppress(ValueError, TypeError, OverflowError):
                if np.isfinite(plain := np.fromiter(map(float, cells), float)).all():
                    return plain
        values = np.empty(len(cells))
        for index, cell in enumerate(cells):
            try:
                values[index] = parse_number(cell, self._decimal_mark("," if "," in str(cell) else "."))
            except (ValueError, OverflowError) as error:
                raise self.error(index, column, str(error)) from error
        if (infinite := np.flatnonzero(np.isinf(values))).size:
            raise self.error(infinite[0], column, "is too large")
        return values

    def truths(self, column: str) -> list[bool | None]:
        cells = self.text(column)
        if unknown := [index for index, cell in enumerate(cells) if cell.lower() not in TRUTH_VALUES]:
            raise self.error(unknown[0], column, "is neither true nor false")
        return [TRUTH_VALUES[cell.lower()] for cell in cells]

    def _decimal_mark(self, written: str) -> str:
        """What other numbers show or, failing that, the mark as written if it goes with the delimiter."""
        if self._marks:
            return next(iter(self._marks)) if len(self._marks) == 1 else ""
        return written if written == ("," if self.delimiter == ";" else ".") else ""

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(chain.from_iterable(cells[:ROWS_THAT_SHOW_THE_MARK] for cells in self.columns.values()))
