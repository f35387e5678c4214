"""Loaded before Django, so that tests never touch a real Foveal home."""

import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

import pytest

from tests.harness.services import running_services

os.environ["FOVEAL_HOME"] = home = tempfile.mkdtemp(prefix="foveal-tests-")
atexit.register(shutil.rmtree, home, ignore_errors=True)
for name in list(os.environ):
    if name.startswith(("DATABASE_", "REDIS_", "FOVEAL_")) and name not in ("FOVEAL_HOME", "FOVEAL_SHARED"):
        del os.environ[name]
os.environ["DJANGO_SETTINGS_MODULE"] = "foveal.platform.settings"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"  # httpcore2 2.19 overflows on an inherited one of over 24 days.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=["sqlite", "postgresql"],
        default="sqlite",
        help="The database of this process and of the `embedded` fixture.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    if early_config.known_args_namespace.database == "postgresql":
        stack = ExitStack()
        early_config.add_cleanup(stack.close)
        postgres, _ = stack.enter_context(running_services(fsync=False))
        os.environ["DATABASE_URL"] = postgres.new_database()
