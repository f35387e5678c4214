"""Whether a backup is being made, by any process on any machine. The lock goes with its process."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

ADVISORY_LOCK = int.from_bytes(b"backup")


@contextmanager
def backup_running() -> Iterator[None]:
    """Backups take turns."""
    if connection.vendor == "sqlite":
        with _file_lock():
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
    try:
        yield
    finally:
        connection.close()


def backup_is_running() -> bool:
    if connection.vendor == "sqlite":
        try:
            with _file_lock().acquire(blocking=False):
                return False
        except Timeout:
            return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock_shared(%s)", [ADVISORY_LOCK])
        return not cursor.fetchone()[0]


def _file_lock() -> FileLock:
    return FileLock(settings.HOME / "backup.lock")
