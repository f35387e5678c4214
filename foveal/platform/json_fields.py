"""JSON in the database."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import orjson
from django.db.models import JSONField, QuerySet, TextField
from django.db.models.functions import Cast


class OrderedJSONField(JSONField):
    """Keeps the order of keys, which PostgreSQL's jsonb does not. Queries cannot look inside it."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value, allow_nan=False)


def json_rows(rows: QuerySet[Any], *plain: str, json: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """As `values_list` of the plain fields and then the JSON ones, but streamed, and parsed several times faster."""
    for row in rows.values_list(*plain, *(Cast(name, TextField()) for name in json)).iterator(500):
        yield (*row[: len(plain)], *(text and orjson.loads(text) for text in row[len(plain) :]))
