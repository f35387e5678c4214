"""Bringing Django up outside a test."""

import os
import warnings

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from foveal.platform.errors import FovealError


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
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    from foveal.platform.projects import DEFAULT_PROJECT, find_project

    with FileLock(settings.HOME / "migrate.lock"):
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise FovealError(f"The database cannot be opened: {error}") from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        find_project(DEFAULT_PROJECT, create=True)
