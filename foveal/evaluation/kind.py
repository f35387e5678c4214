"""What a kind of run declares."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.db.models import QuerySet

from foveal.datasets.models import Image
from foveal.evaluation.declarations import SEED, Methods, Metric, Parameter
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.stages import FreezeTruth, ScoreImages, Summarise
from foveal.workers.stages import Stage


@dataclass(frozen=True)
class Outcome:
    """A result before it is stored. NaN marks an undefined value."""

    configuration: Configuration
    values: Mapping[str, float]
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
    urls = ""
    """The module with any routes of its own."""

    def all_parameters(self) -> dict[str, Parameter]:
        """The run's own and its methods'. Methods that declare the same name share its value."""
        of_methods = (parameter for method in self.methods.values() for parameter in method.parameters)
        return {parameter.name: parameter for parameter in (*self.parameters, *of_methods)}

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        """Leave out images that these parameters make useless."""
        return images

    def configurations(self, methods: Sequence[str], parameters: Mapping[str, Any]) -> list[Configuration]:
        shared = {parameter.name: parameters[parameter.name] for parameter in self.parameters}
        return [
            Configuration(label=name, method=name, parameters=shared | self.methods[name].arguments(dict(parameters)))
            for name in methods
        ]

    def pin(self, run: Run) -> None:  # noqa: B027
        """At launch, note in `run.pinned` and `run.simulated` which ground truth the run uses."""

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        """What to copy into each image's `RunImage.truth`, by image id."""
        return {image_id: {} for image_id in image_ids}

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        return [FreezeTruth(run, self), ScoreImages(run, self), Summarise(run, self)]

    @abstractmethod
    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterable[Outcome]:
        """All configurations on one image, so that they can share work."""

    def dashboard(self, run: Run) -> Mapping[str, Any]:
        return {}

    def image_view(self, entry: RunImage, result: Result) -> Mapping[str, Any]:
        return {}


def image_rng(image: Image, seed: int) -> np.random.Generator:
    """Random numbers that do not depend on chunking or on the number of workers."""
    return np.random.default_rng([seed, int(image.pixel_hash[:16], 16)])
