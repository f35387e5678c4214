"""One image of a run, and the saliency maps of it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from foveal.datasets.files import read_depth, read_pixels
from foveal.evaluation.declarations import Methods
from foveal.evaluation.kind import image_rng
from foveal.evaluation.models import Run, RunImage
from foveal.evaluation.truth import frozen_clicks
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array, Pixels

MAPS = Methods()
"""Each takes a Sight and returns a map of the image's size, from 0 to 255."""


class Sight:
    """Whatever a method reads is worked out once, for all methods and all values of a sweep."""

    def __init__(self, run: Run, entry: RunImage) -> None:
        self.run, self.image = run, entry.image
        self.points, self._people = frozen_clicks(entry)
        self.sigma: float = run.pinned["sigma"]
        self._maps: dict[tuple[Any, ...], Array] = {}

    @cached_property
    def pixels(self) -> Pixels:
        return read_pixels(self.image)

    @cached_property
    def depth(self) -> Array | None:
        return read_depth(self.image)

    def map(self, name: str, parameters: Mapping[str, Any]) -> Array:
        arguments = MAPS[name].arguments(dict(parameters))
        if (key := (name, *arguments.values())) not in self._maps:
            field = MAPS[name].function(self, **arguments)
            if field.shape != self.image.shape or not 0 <= field.min() <= field.max() < 255.5:
                raise FovealError(f"The map {name} must have the image's shape, and values from 0 to 255.")
            self._maps[key] = field
        return self._maps[key]

    def halves(self, seed: int) -> tuple[Array, Array] | None:
        """The clicks of two random halves of the participants, if there are at least two."""
        count = self._people.max(initial=-1) + 1
        if count < 2:
            return None
        in_first = (image_rng(self.image, seed).permutation(count) < count // 2)[self._people]
        return self.points[in_first], self.points[np.logical_not(in_first)]
