"""One package per kind of run, each with a `kind` module that defines `KIND`."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from foveal.evaluation.kind import RunKind
from foveal.evaluation.stages import PLUGINS
from foveal.platform.errors import FovealError


@cache
def run_kinds() -> dict[str, RunKind]:
    kinds = [import_module(f"{__name__}.{package.name}.kind").KIND for package in pkgutil.iter_modules(__path__)]
    for plugin in entry_points(group=PLUGINS):
        plugin.load()
    return {kind.name: kind for kind in kinds}


def find_kind(name: str) -> RunKind:
    if name not in run_kinds():
        raise FovealError(f"There is no kind of run called {name!r}. Choose from {', '.join(run_kinds())}.")
    return run_kinds()[name]
