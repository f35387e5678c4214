"""Tables written as streams of CSV or JSON, in flat memory."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import orjson

ROWS_PER_BLOCK = 2000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MAY_HOLD_FORMULA = re.compile(r'[\n,]"?(?:[=+\-@\t]|\r(?!\n))|"\r')

Row = TypeVar("Row")


@dataclass(frozen=True)
class Table:
    """Cells are text, numbers, booleans or None. Rows are read once."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def in_blocks(rows: Iterable[Row], size: int = ROWS_PER_BLOCK) -> Iterator[list[Row]]:
    rest = iter(rows)
    return iter(lambda: list(islice(rest, size)), [])


def csv_stream(table: Table) -> Iterator[bytes]:
    """UTF-8 with a byte order mark, without which Excel garbles accents."""
    yield _csv_block([table.columns]).encode("utf-8-sig")
    for block in in_blocks(table.rows):
        yield _csv_block(block).encode()


def _csv_block(rows: Sequence[Sequence[Any]]) -> str:
    text = _csv_text(rows)
    # One search of the text spares most blocks a look at every cell.
    if MAY_HOLD_FORMULA.search("\n" + text):
        return _csv_text([_defused(cell) for cell in row] for row in rows)
    return text


def _csv_text(rows: Iterable[Sequence[Any]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def _defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def json_stream(table: Table) -> Iterator[bytes]:
    """A list of objects, one per row."""
    yield b"["
    for index, block in enumerate(in_blocks(table.rows)):
        objects = orjson.dumps([dict(zip(table.columns, row, strict=True)) for row in block])
        yield (b",\n" if index else b"") + objects[1:-1]
    yield b"]\n"


TABLE_FORMATS: dict[str, Callable[[Table], Iterator[bytes]]] = {"csv": csv_stream, "json": json_stream}
