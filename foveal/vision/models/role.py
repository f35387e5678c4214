"""A job that a pretrained model does, the models allowed for it, and those that this process has loaded."""

import os
import pkgutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

from foveal.vision.models.checkpoints import Checkpoint, is_folder, locate

Adapter = TypeVar("Adapter")

# Across roles, because transformers changes torch's global state while it builds a model.
_LOADING = threading.RLock()


class ModelError(Exception):
    """A model cannot be used. The message names it, the cause and the alternatives."""


@dataclass(eq=False)
class Role(Generic[Adapter]):
    name: str
    title: str
    defaults: tuple[str, ...]
    """The allowed models unless the operator lists others. The first is the default."""
    build: Callable[[Checkpoint], Adapter]
    packages: Sequence[str] | Callable[[str], Sequence[str]] = ("torch", "transformers")
    """What must be importable, which may depend on the model's name."""
    locate: Callable[[str], Checkpoint] = locate
    remedy: str = "Install Foveal's `models` extra."
    _checkpoints: dict[str, Checkpoint] = field(default_factory=dict, init=False, repr=False)
    loaded: dict[str, Adapter] = field(default_factory=dict, init=False, repr=False)

    @property
    def variable(self) -> str:
        return f"FOVEAL_{self.name.upper()}_MODELS"

    def allowed(self) -> tuple[str, ...]:
        listed = (name.strip() for name in os.environ.get(self.variable, "").split(","))
        return tuple(filter(None, listed)) or self.defaults

    def obstacle(self, name: str) -> str:
        """What is seen to be lacking here without importing or fetching anything; empty if nothing is."""
        packages = self.packages(name) if callable(self.packages) else self.packages
        if missing := [package for package in packages if not find_spec(package)]:
            return f"it needs {', '.join(missing)}. {self.remedy}"
        return "there is no such folder." if is_folder(name) and not Path(name).expanduser().is_dir() else ""

    def find(self, name: str | None = None) -> Checkpoint:
        """Fetch the model's files if need be, without loading them."""
        name = name or self.allowed()[0]
        if name not in self.allowed():
            raise self._error(name, f"it is not listed in {self.variable}.")
        if name not in self._checkpoints:
            if obstacle := self.obstacle(name):
                raise self._error(name, obstacle)
            with self._explained(name):
                self._checkpoints[name] = self.locate(name)
        return self._checkpoints[name]

    def load(self, name: str | None = None) -> Adapter:
        """The model, built once per process."""
        checkpoint = self.find(name)
        if checkpoint.name not in self.loaded:
            with _LOADING, self._explained(checkpoint.name):
                if checkpoint.name not in self.loaded:
                    self.loaded[checkpoint.name] = self.build(checkpoint)
        return self.loaded[checkpoint.name]

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = " ".join(str(error).split())[:400].rstrip(".") or type(error).__name__
            raise self._error(name, f"{cause}.") from error

    def _error(self, name: str, cause: str) -> ModelError:
        others = [other for other in self.allowed() if other != name]
        advice = (
            f"Alternatives: {', '.join(others)}." if others else f"The operator can list others in {self.variable}."
        )
        return ModelError(f"The {self.name} model {name} cannot be loaded: {cause} {advice}")


@cache
def roles() -> dict[str, Role[Any]]:
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = (import_module(f"{__package__}.{name}") for name in names)
    return {module.ROLE.name: module.ROLE for module in modules if hasattr(module, "ROLE")}
