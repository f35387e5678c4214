"""What a kind of run needs in order to use pretrained models."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any, Generic

from foveal.datasets.models import Dataset, Image
from foveal.evaluation.declarations import Choices, Parameter
from foveal.evaluation.kind import RunKind
from foveal.evaluation.models import Run
from foveal.vision.models import Checkpoint, ModelError, Role
from foveal.vision.models.role import Adapter
from foveal.workers.cache import Arrays, CacheEntry
from foveal.workers.capabilities import obstacles
from foveal.workers.stages import GPU, SingleStage, Stage

RECORDED_PACKAGES = ("torch", "transformers")


class ModelParameter(Parameter):
    """`<role>_model`: one of the models that the operator allows for a role."""

    role: Role[Any]

    def __init__(self, role: Role[Any], help: str = "") -> None:
        fields = {"name": f"{role.name}_model", "help": help or f"{role.title}.", "choices": self._choices}
        vars(self).update(fields, role=role)

    @property
    def default(self) -> str:
        return self.role.allowed()[0]

    def _choices(self, dataset: Dataset) -> Choices:
        return [
            (name, f"{name} (no worker can load it)" if why else name)
            for name, why in obstacles(self.role, GPU).items()
        ]


@dataclass(frozen=True)
class RunModel(Generic[Adapter]):
    """The model that a run has chosen. It is loaded only when something is not in the cache."""

    role: Role[Adapter]
    checkpoint: Checkpoint

    @property
    def adapter(self) -> Adapter:
        return self.role.load(self.checkpoint.name)

    def cached(self, image: Image, key: object, compute: Callable[[Adapter], Arrays]) -> Arrays:
        """`key` is JSON that holds whatever, besides the image and the model, the arrays depend on."""
        return cache_entry(image, self.role, self.checkpoint.revision, key).get(lambda: compute(self.adapter))


def cache_entry(image: Image, role: Role[Any], revision: str, key: object) -> CacheEntry:
    return CacheEntry.of(image.dataset.project_id, image.file_hash, role.name, revision, key)


def run_model(run: Run, role: Role[Adapter]) -> RunModel[Adapter]:
    """On a worker. A ModelError from here or from `adapter` ends the run."""
    checkpoint = role.find(run.parameters[f"{role.name}_model"])
    if (recorded := run.versions.get(f"{role.name}_model", str(checkpoint))) != str(checkpoint):
        raise ModelError(f"This run began with {recorded}, but this worker has {checkpoint}. Start a new run.")
    return RunModel(role, checkpoint)


def recorded_revision(run: Run, role: Role[Any]) -> str:
    """For pages, which read a run's cache entries without touching the model."""
    return str(run.versions[f"{role.name}_model"]).rpartition(" at ")[2]


def roles_of_methods(run: Run, kind: RunKind) -> list[Role[Any]]:
    """The roles whose ModelParameter one of the run's methods declares."""
    methods = (kind.methods[name] for name in run.configurations.values_list("method", flat=True))
    parameters = (parameter for method in methods for parameter in method.parameters)
    return list(dict.fromkeys(each.role for each in parameters if isinstance(each, ModelParameter)))


class FindModels(SingleStage[dict[str, str]]):
    title = "Fetching models"
    queue = GPU

    def __init__(self, run: Run, roles: Sequence[Role[Any]], for_stage: Stage[Any]) -> None:
        self.run, self.roles, self.for_stage = run, roles, for_stage

    def items(self) -> Sequence[int]:
        return [0] if self.for_stage.items() else []

    def work(self) -> dict[str, str]:
        versions = {f"{role.name}_model": str(run_model(self.run, role).checkpoint) for role in self.roles}
        for package in RECORDED_PACKAGES:
            with suppress(PackageNotFoundError):
                versions[package] = version(package)
        return versions

    def save(self, output: dict[str, str]) -> None:
        self.run.versions |= output
        self.run.save(update_fields=["versions"])


def with_models(
    run: Run, roles: Iterable[Role[Any]], stage: Stage[Any], finder: type[FindModels] = FindModels
) -> Sequence[Stage[Any]]:
    """The stage, moved to the gpu queue, after one that fetches and records its models. Without roles, only it."""
    if not (needed := list(roles)):
        return [stage]
    stage.queue, stage.chunk_size, stage.seconds_allowed = GPU, 1, max(stage.seconds_allowed, 3600)
    return [finder(run, needed, stage), stage]
