"""Plain SQL for the few statements that run on every arrival and answer. Building them in the ORM costs far more."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from django.db import connection, transaction

# Threads that queue here go on at once when their turn comes; in SQLite's busy handler they would sleep.
_turn = threading.RLock()


def query(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    adapted = [
        connection.ops.adapt_datetimefield_value(each) if isinstance(each, datetime) else each for each in values
    ]
    with connection.cursor() as cursor:
        cursor.execute(statement, adapted)
        return list(cursor.fetchall()) if statement.lstrip().startswith("SELECT") else []


def as_aware(moment: datetime) -> datetime:
    """SQLite gives times without their zone."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@contextmanager
def study_locked(key: str) -> Iterator[None]:
    """Everything that changes a study's places happens in here, one transaction at a time."""
    with _turn, transaction.atomic():
        if connection.features.has_select_for_update:
            query("SELECT 1 FROM clicks_study WHERE key = %s FOR NO KEY UPDATE", key)
        yield
