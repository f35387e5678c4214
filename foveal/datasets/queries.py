"""Reading the rows that belong to many images."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Model

IDS_PER_QUERY = 500


def rows_on(model: type[Model], ids: Sequence[int], *fields: str, by: str = "image") -> Iterator[tuple[Any, ...]]:
    """In several queries, since a database takes only so many ids in one."""
    for start in range(0, len(ids), IDS_PER_QUERY):
        rows = model._default_manager.filter(**{f"{by}__in": ids[start : start + IDS_PER_QUERY]})
        yield from rows.order_by("pk").values_list(*fields)
