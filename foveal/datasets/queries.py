"""Reading the rows that belong to many images."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from foveal.platform.tables import in_blocks

IDS_PER_QUERY = 500

Row = TypeVar("Row", bound=Model)


def on_images(rows: QuerySet[Row], ids: Collection[int]) -> QuerySet[Row]:
    """Those of a set's objects, or a source's clicks, that are on these few images.

    Given a plain filter, SQLite walks all the rows of the set or the source rather than those of the images.
    """
    return rows.filter(pk__in=rows.model._default_manager.filter(image__in=ids).values("pk"))


def rows_on(model: type[Model], ids: Sequence[int], *fields: str, by: str = "image") -> Iterator[tuple[Any, ...]]:
    """In several queries, since a database takes only so many ids in one."""
    for block in in_blocks(ids, IDS_PER_QUERY):
        rows = model._default_manager.filter(**{f"{by}__in": block})
        yield from rows.order_by("pk").values_list(*fields)
