"""Leaves out, and counts, the tests that this machine cannot run. In CI any other skip fails the run."""

import os
import shutil

import pytest

from tests.harness.programs import SHARED

ABSENT = {"shared": not SHARED.is_dir(), "gpu": not shutil.which("nvidia-smi")}
left_out = dict.fromkeys(ABSENT, 0)


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: its `embedded` stays on SQLite under --database postgresql")
    config.addinivalue_line("markers", "sqlite_only: is about SQLite itself, and left out under --database postgresql")
    config.addinivalue_line("markers", "browser: set on every test that drives Chromium")
    config.addinivalue_line("markers", "database: set on every test whose database --database changes")
    config.addinivalue_line("markers", "whole_site: set on every test that goes through full projects without Chromium")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("database") == "postgresql":
        items[:] = [item for item in items if not item.get_closest_marker("sqlite_only")]
    for item in items:
        fixtures = set(getattr(item, "fixturenames", ()))
        if fixtures & {"deployment", "services"}:
            item.add_marker("sqlite")
        if "browser" in fixtures:
            item.add_marker("browser")
        elif "world" in fixtures:
            item.add_marker("whole_site")
        own = fixtures & {"db", "transactional_db"} or item.get_closest_marker("django_db")
        if own or ("embedded" in fixtures and not item.get_closest_marker("sqlite")):
            item.add_marker("database")
    for marker in (marker for marker, absent in ABSENT.items() if absent):
        dropped = [item for item in items if item.get_closest_marker(marker)]
        items[:] = [item for item in items if item not in dropped]
        left_out[marker] = len(dropped)
        config.hook.pytest_deselected(items=dropped)
    getattr(config, "workeroutput", {})["left_out"] = left_out


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    left_out.update(getattr(node, "workeroutput", {}).get("left_out", {}))


def _forbidden_skips(config):
    return (
        len(config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])) if os.environ.get("CI") else 0
    )


def pytest_sessionfinish(session):
    if not hasattr(session.config, "workerinput") and _forbidden_skips(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.line(
        f"Left out: {left_out['shared']} tests that need ../shared, {left_out['gpu']} that need a GPU."
    )
    if skips := _forbidden_skips(config):
        terminalreporter.line(f"{skips} tests were skipped, which fails the run in CI.", red=True)
