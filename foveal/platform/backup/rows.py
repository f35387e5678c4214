"""A table's rows as lines of JSON that mean the same in SQLite and PostgreSQL."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import BinaryField, Field, JSONField, Model, TextField
from django.db.models.functions import Cast

from foveal.platform.bulk import insert_rows

ROWS_PER_LINE = 200
# JSON columns are kept as text, so that JSON's null stays apart from SQL's.
PLAIN_KINDS = ("Auto", "Boolean", "Char", "Email", "Float", "Integer", "JSON", "Slug", "Text", "URL")


def fields_of(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {str(field.column): field for field in model._meta.concrete_fields if not field.generated}


def dump_rows(model: type[Model]) -> Iterator[bytes]:
    columns = [
        Cast(field.name, TextField()) if isinstance(field, JSONField) else field.attname
        for field in fields_of(model).values()
    ]
    rows = model._base_manager.order_by("pk").values_list(*columns).iterator()
    while block := list(islice(rows, ROWS_PER_LINE)):
        # Unlike orjson, json keeps infinite numbers.
        yield json.dumps(block, default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def load_rows(model: type[Model], columns: Sequence[str], lines: Iterable[bytes]) -> None:
    fields = fields_of(model)
    readers = {index: reader for index, column in enumerate(columns) if (reader := _reader(fields[column]))}

    def rows() -> Iterator[list[Any]]:
        for line in lines:
            for row in json.loads(line):
                for index, read in readers.items():
                    if row[index] is not None:
                        row[index] = read(row[index])
                yield row

    insert_rows(model, columns, rows())


def _reader(field: Any) -> Callable[[Any], Any] | None:
    if field.is_relation:
        return _reader(field.target_field)
    if field.get_internal_type().removesuffix("Field").endswith(PLAIN_KINDS):
        return None
    if isinstance(field, BinaryField):
        return b64decode
    return lambda text: field.get_db_prep_save(field.to_python(text), connection)
