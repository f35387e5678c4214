"""The one table reader: CSV, TSV, workbooks and JSON, as people save them."""

import csv
import io
from array import array
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from foveal.datasets.reading.archives import open_zip
from foveal.datasets.reading.sheets import Schema, Sheet, plain_name
from foveal.datasets.reading.text import JSON_SUFFIXES, as_text, decode_text, read_json
from foveal.platform.errors import FovealError
from foveal.platform.tables import in_blocks

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)
DELIMITERS = ",;\t| "
HEADER_WITHIN = 50
ROWS_AT_ONCE = 50_000

csv.field_size_limit(2**30)


class NoTableError(FovealError):
    """The file can be read, but has none of the tables that were asked for."""

    def __init__(self, name: str, schemas: Sequence[Schema]) -> None:
        needs = "; ".join(f"{schema.noun} need {', '.join(schema.required)}" for schema in schemas)
        super().__init__(f"{name} has no header with the columns that Foveal looks for: {needs}.")


class Header(NamedTuple):
    row: int
    cells: list[Any]
    schema: Schema
    places: dict[str, int]


def read_table(name: str, content: bytes, *schemas: Schema) -> Sheet:
    """The table under the first header that fits one of the schemas. The name's extension gives the format."""
    if name.lower().endswith(JSON_SUFFIXES):
        return json_table(name, read_json(name, content), *schemas)
    read = _workbook_table if name.lower().endswith(WORKBOOK_SUFFIXES) else _delimited_table
    return read(name, content, schemas)


def json_table(name: str, data: Any, *schemas: Schema) -> Sheet:
    """From a list of objects, an object that wraps such a list, or an object of columns."""
    found = [(grid, header) for grid in _json_grids(data) if (header := _find_header(grid[:1], schemas))]
    if not found:
        raise NoTableError(name, schemas)
    if len(found) > 1:
        raise FovealError(f"{name} holds {len(found)} lists that could be the table. Save each in its own file.")
    grid, header = found[0]
    return _sheet(name, header._replace(row=0), grid[1:], is_json=True)


def _json_grids(data: Any) -> Iterator[list[list[Any]]]:
    parts = list(data.values()) if isinstance(data, dict) else [data]
    for part in parts:
        if isinstance(part, list) and part and all(isinstance(row, dict) for row in part):
            keys = list({key: None for row in part for key in row})
            yield [keys, *([row.get(key) for key in keys] for row in part)]
    if isinstance(data, dict) and parts:
        if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
            yield [list(data), *map(list, zip(*parts, strict=True))]
        elif all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
            yield [list(data), *([part[key] for part in parts] for key in parts[0])]


def _workbook_table(name: str, content: bytes, schemas: Sequence[Schema]) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    if content.startswith(b"PK"):
        open_zip(name, io.BytesIO(content))  # For its limits.
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names)
        grids = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
    except CalamineError as error:
        raise FovealError(f"{name} is not a workbook, or is damaged or too large: {error}.") from error
    headers = {title: header for title, grid in grids.items() if (header := _find_header(grid, schemas))}
    if not headers:
        raise NoTableError(name, schemas)
    if len(headers) > 1:
        raise FovealError(f"{name} has a table on each of the sheets {', '.join(headers)}. Save each in its own file.")
    ((title, header),) = headers.items()
    return _sheet(name, header, grids[title][header.row :])


def _delimited_table(name: str, content: bytes, schemas: Sequence[Schema]) -> Sheet:
    # A StringIO would take four bytes for each character.
    text = io.TextIOWrapper(io.BytesIO(decode_text(name, content).encode()), "utf-8", newline="")
    for delimiter in DELIMITERS:
        text.seek(0)
        reader, header = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True), None
        with suppress(csv.Error):
            header = _find_header(reader, schemas)
        if header:
            return _sheet(name, header, reader, delimiter=delimiter)
    raise NoTableError(name, schemas)


def _find_header(rows: Iterable[list[Any]], schemas: Sequence[Schema]) -> Header | None:
    for row, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
        for schema in schemas:
            if places := schema.locate(cells):
                return Header(row, cells, schema, places)
    return None


def _sheet(name: str, header: Header, grid: Iterable[list[Any]], delimiter: str = "", is_json: bool = False) -> Sheet:
    titles, plain = list(map(as_text, header.cells)), list(map(plain_name, header.cells))
    for place in header.places.values():
        if plain.count(plain[place]) > 1:
            raise FovealError(f"{name} has two columns called {titles[place]}. Keep one.")
    columns: dict[str, list[Any]] = {column: [] for column in header.places}
    numbers = array("q")
    for block in in_blocks(_filled_rows(name, header, grid, delimiter, numbers), ROWS_AT_ONCE):
        shared: dict[str, str] = {}  # Names repeat, and one copy of each is enough.
        for column, place in header.places.items():
            cells = [row[place] for row in block]
            columns[column] += map(shared.setdefault, cells, cells) if delimiter else cells
    if not numbers:
        raise FovealError(f"{name} has a header, but no rows.")
    headings = {column: titles[place] for column, place in header.places.items()}
    unused = [title for place, title in enumerate(titles) if title and place not in header.places.values()]
    return Sheet(name, header.schema, columns, numbers, headings, unused, delimiter, is_json)


def _filled_rows(
    name: str, header: Header, grid: Iterable[list[Any]], delimiter: str, numbers: MutableSequence[int]
) -> Iterator[list[Any]]:
    """The rows that hold something, as wide as the header. Their numbers are added to `numbers`."""
    number, width = header.row, max(place for place, cell in enumerate(header.cells) if as_text(cell)) + 1
    try:
        for number, row in enumerate(grid, header.row + 1):
            # Files that were joined repeat their header.
            if row == header.cells or not any(map(as_text, row)):
                continue
            if delimiter and len(row) > width and any(map(as_text, row[width:])):
                raise FovealError(
                    f"{name}, row {number}: It has more cells than the header. Quote values that hold a “{delimiter}”."
                )
            numbers.append(number)
            yield row if len(row) >= width else row + [""] * (width - len(row))
    except csv.Error as error:
        raise FovealError(f"{name}, row {number + 1}: A quotation mark is out of place ({error}).") from error
