"""What benchmarks share."""

import runpy
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import click

from tests.harness.programs import SHARED


def shared(path: str) -> Path:
    if not (SHARED / path).exists():
        raise click.ClickException(f"This benchmark needs {SHARED / path}. Set FOVEAL_SHARED to the shared folder.")
    return SHARED / path


def plain_encoder() -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(shared("baselines/plain_encoder.py"))))


def cpu_seconds(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The CPU time of all this process's threads during one call, and the call's result."""
    start = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - start, result
