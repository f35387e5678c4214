"""Real data, imported into a home that is thrown away."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks._support import shared
from foveal.platform.bootstrap import load_django, prepare_database


@contextmanager
def datasets_of(*names: str) -> Iterator[list[Any]]:
    """Once per process, since Django reads its settings once."""
    with TemporaryDirectory() as home:
        os.environ.update(FOVEAL_HOME=home, DATABASE_URL="", REDIS_URL="")
        load_django()
        prepare_database()
        from foveal.datasets.importing.service import import_path
        from foveal.platform.projects import DEFAULT_PROJECT, find_project

        project = find_project(DEFAULT_PROJECT)
        yield [
            import_path(project=project, name=name, path=shared(f"data/{name}"), options={}, quiet=True).dataset
            for name in names
        ]
