"""Bringing Django up outside a test."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from foveal.platform.errors import FovealError

MIGRATION_LOCK = int.from_bytes(b"foveal")


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "foveal.platform.settings"
    # Static files are served straight from their packages, so nothing is collected.
    warnings.filterwarnings("ignore", "No directory at", module="django")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise FovealError(str(error)) from error


def prepare_database() -> None:
    """Migrate a new or older database, and see that the default project exists."""
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from foveal.platform.projects import DEFAULT_PROJECT, find_project

    with _alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        find_project(DEFAULT_PROJECT, create=True)


@contextmanager
def _alone() -> Iterator[None]:
    """Among all processes that use the database, which with PostgreSQL may be on other machines."""
    from django.db import OperationalError, connection
    from filelock import FileLock

    try:
        with FileLock(settings.HOME / "migrate.lock"), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            yield
    except OperationalError as error:
        raise FovealError(f"The database cannot be opened: {error}") from error
    finally:
        if connection.vendor == "postgresql":
            connection.close()  # Releases the lock.
