"""What benchmarks share."""

import re
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import click

from tests.harness.crowd import family
from tests.harness.deployment import Deployment
from tests.harness.programs import SHARED

# Linux counts the memory that a process had before it started a program, so a small one starts and measures it.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float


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


def cost(deployment: Deployment, *arguments: object) -> Cost:
    """Of one `foveal` command, from its start to its end."""
    command = [sys.executable, "-c", LAUNCHER, *deployment.command, *map(str, arguments)]
    done = subprocess.run(command, env=deployment.environment, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def peak_mb(server: subprocess.Popen[bytes]) -> float:
    """The most that the server's largest process has ever held."""
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in family(server))
    return max(int(kilobytes) for status in statuses for kilobytes in re.findall(r"VmHWM:\s*(\d+)", status)) / 2**10
