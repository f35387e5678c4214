"""What a kind of run declares."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from math import prod
from typing import Any

import numpy as np
from django.core.files.base import File
from django.db.models import QuerySet

from foveal.datasets.models import Dataset, Image
from foveal.evaluation.declarations import SEED, Methods, Metric, Parameter, Preset
from foveal.evaluation.fields import MAX_CONFIGURATIONS, listed
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.stages import FreezeTruth, ScoreImages, Summarise
from foveal.platform.errors import FovealError
from foveal.workers.stages import CPU, Stage

Files = Mapping[str, "File[Any]"]
Query = Mapping[str, Any]

MORE_METRICS = "More metrics"


@dataclass(frozen=True)
class Outcome:
    """A result before it is stored. NaN marks an undefined value, and text is a packed curve."""

    configuration: Configuration
    values: Mapping[str, float | str]
    detail: Mapping[str, Any] = field(default_factory=dict)
    object_id: int | None = None


class RunKind(ABC):
    """Its pages are the templates `evaluation/<name>/dashboard.html` and `image.html`."""

    name: str
    title: str
    description: str
    needs: tuple[str, ...] = ()
    """The run takes the images that have these traits."""
    parameters: tuple[Parameter, ...] = (SEED,)
    methods: Methods
    metrics: Mapping[str, Metric]
    leaderboard: tuple[str, ...]
    """The metrics of the main table. The first orders it."""
    tables: Mapping[str, tuple[str, ...]] = {}
    """Further tables of metrics, by title."""
    truth_parameters: tuple[str, ...] = ()
    """Those that choose the ground truth. Runs join the dataset's leaderboard by their summary's `basis`."""
    board_parameters: tuple[str, ...] = ()
    """Those that change what the metrics measure, so that each value has a leaderboard of its own."""
    presets: tuple[Preset, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    """Buttons on a dataset's page of runs: a title, and a route that takes the dataset's id."""
    urls = ""
    """The module with any routes of its own."""

    def all_parameters(self) -> dict[str, Parameter]:
        """The run's own and its methods'. Methods that declare the same name share its value."""
        of_methods = (parameter for method in self.methods.values() for parameter in method.parameters)
        return {parameter.name: parameter for parameter in (*self.parameters, *of_methods)}

    def all_tables(self) -> dict[str, tuple[str, ...]]:
        """`tables`, and one of the metrics that were declared with a function of their own."""
        declared = tuple(key for key, metric in self.metrics.items() if metric.function)
        return dict(self.tables) | ({MORE_METRICS: declared} if declared else {})

    def tabled_metrics(self) -> list[Metric]:
        """Those by which methods are compared."""
        return [self.metrics[key] for key in dict.fromkeys(chain(self.leaderboard, *self.all_tables().values()))]

    def role_of(self, method: str) -> str:
        """Results outlive the plug-in that made them."""
        return self.methods[method].role if method in self.methods else "method"

    def name_of(self, configuration: Configuration) -> str:
        return configuration.method

    def leaderboard_of(self, run: Run) -> tuple[str, ...]:
        return self.leaderboard

    def needs_of(self, dataset: Dataset, parameters: Mapping[str, Any]) -> tuple[str, ...]:
        """`needs`, where they depend on the launch. Without parameters, those of the defaults."""
        return self.needs

    def complete(self, dataset: Dataset, methods: list[str], parameters: dict[str, Any]) -> None:  # noqa: B027
        """Settle, in place, whatever a launch leaves to be worked out."""

    def launch_notes(self, dataset: Dataset) -> Sequence[str]:
        """Sentences for the top of the launch form."""
        return ()

    def check(self, dataset: Dataset, methods: Sequence[str], parameters: Mapping[str, Any], files: Files) -> None:  # noqa: B027
        """Raise a FovealError to refuse a launch, before anything is stored."""

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        """Leave out images that these parameters make useless."""
        return images

    def configurations(self, methods: Sequence[str], parameters: Mapping[str, Any]) -> list[Configuration]:
        """Each method with every combination of the values of the parameters that it takes."""
        grids = [(method, grid) for method in methods for grid in self.grids(method, parameters)]
        count = sum(prod(map(len, grid.values())) for _, grid in grids)
        if count > MAX_CONFIGURATIONS:
            raise FovealError(
                f"These methods and values make {count:,} configurations, and a run can have {MAX_CONFIGURATIONS}."
            )
        configurations = []
        for method, grid in grids:
            for values in product(*grid.values()):
                chosen = dict(zip(grid, values, strict=True))
                swept = ", ".join(f"{name}={chosen[name]}" for name in grid if len(listed(parameters[name])) > 1)
                label = f"{method} ({swept})" if swept else method
                configurations.append(Configuration(label=label[:200], method=method, parameters=chosen))
        return configurations

    def grids(self, method: str, parameters: Mapping[str, Any]) -> list[dict[str, list[Any]]]:
        """The values to combine, by name. There are several grids where one value brings parameters of its own."""
        return [{name: listed(parameters[name]) for name in self.parameters_of(method, parameters)}]

    def parameters_of(self, method: str, parameters: Mapping[str, Any]) -> list[str]:
        """The names of the parameters that a method's results depend on."""
        return [parameter.name for parameter in (*self.parameters, *self.methods[method].parameters)]

    def pin(self, run: Run) -> None:  # noqa: B027
        """At launch, note in `run.pinned` and `run.simulated` which ground truth the run uses."""

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        """What to copy into each image's `RunImage.truth`, by image id."""
        return {image_id: {} for image_id in image_ids}

    def queue(self, run: Run) -> str:
        """Where the images are scored."""
        return CPU

    def chunk_size(self, run: Run) -> int:
        return ScoreImages.chunk_size

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        return [FreezeTruth(run, self), ScoreImages(run, self), Summarise(run, self)]

    @abstractmethod
    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterable[Outcome]:
        """All configurations on one image, so that they can share work."""

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        """More to keep in `run.summary`. What is under the key "report" also joins `foveal run --json`."""
        return {}

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        """The template's context, which may replace the shared names, such as `board`."""
        return {}

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        return {}


def image_rng(image: Image, seed: int) -> np.random.Generator:
    """Random numbers that do not depend on chunking or on the number of workers."""
    return np.random.default_rng([seed, int(image.pixel_hash[:16], 16)])
