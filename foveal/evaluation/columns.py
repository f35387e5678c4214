"""A configuration's per-image values as arrays, which is the form that statistics need.

They are kept in a file each, since reading them from a large run's results takes seconds.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from foveal.datasets.grouping import independent_groups
from foveal.datasets.models import Image
from foveal.evaluation.curves import POINTS, unpack_curve
from foveal.evaluation.declarations import Metric
from foveal.evaluation.models import Configuration
from foveal.metrics.statistics import GroupBootstrap
from foveal.platform.json_fields import json_rows
from foveal.vision.arrays import Array
from foveal.workers.cache import Arrays, CacheEntry

IMAGES, GROUPS, HAS_RESULT = ".images", ".groups", ".has_result"
Reader = Callable[[str, Collection[Metric]], Arrays]
"""Takes a configuration's label, and the metrics whose columns are wanted."""


def columns_of(metric: Metric, arrays: Arrays) -> list[Array]:
    """What the metric's `pool` takes the sums of, with NaN where it is undefined."""
    undefined = np.full(len(arrays[IMAGES]), np.nan)
    if metric.curve:
        points = arrays.get(f"{metric.curve}.points", np.zeros((POINTS, len(undefined)), np.uint16))
        return [*points, arrays.get(metric.curve, undefined)]
    columns = [arrays.get(key, undefined) for key in metric.counts or [metric.key]]
    return columns if metric.counts else [*columns, np.ones(len(undefined))]


def store_columns(configurations: Iterable[Configuration], images: Sequence[Image]) -> None:
    shared = {IMAGES: np.array([image.pk for image in images]), GROUPS: independent_groups(images)}
    index_of = {image.pk: index for index, image in enumerate(images)}
    for configuration in configurations:
        rows = json_rows(configuration.results.filter(object=None), "image", json=["values"])
        arrays = _arrays(((index_of[pk], values) for pk, values in rows if pk in index_of), len(images))
        _file(configuration).write(shared | arrays, compress=False)


def _arrays(rows: Iterable[tuple[int, Mapping[str, Any]]], count: int) -> dict[str, Array]:
    """A curve is 1 where it is defined, with its points under a key of their own."""
    arrays: dict[str, Array] = {HAS_RESULT: np.zeros(count, bool)}
    for index, values in rows:
        arrays[HAS_RESULT][index] = True
        for key, value in values.items():
            if key not in arrays:
                arrays[key] = np.full(count, np.nan)
                if isinstance(value, str):
                    arrays[f"{key}.points"] = np.zeros((POINTS, count), np.uint16)
            if isinstance(value, str):
                arrays[key][index], arrays[f"{key}.points"][:, index] = 1, unpack_curve(value)
            else:
                arrays[key][index] = value
    return arrays


def _file(configuration: Configuration) -> CacheEntry:
    return CacheEntry(f"{configuration.run.folder}/columns/{configuration.pk}.npz")


class StoredColumns:
    """A `Reader` for configurations that were scored on the same images. The first gives their order and groups."""

    def __init__(self, configurations: Mapping[str, Configuration]) -> None:
        self.configurations = configurations

    def __call__(self, label: str, metrics: Collection[Metric]) -> Arrays:
        keys = {key for each in metrics for key in (each.key, *each.counts, each.curve, f"{each.curve}.points")}
        arrays, images = _read(self.configurations[label], {IMAGES, *keys}), self._first[IMAGES]
        if np.array_equal(arrays[IMAGES], images):
            return arrays
        order = np.argsort(arrays[IMAGES])[np.argsort(np.argsort(images))]
        return {key: array[..., order] for key, array in arrays.items()}

    @cached_property
    def groups(self) -> Array:
        return self._first[GROUPS]

    @cached_property
    def bootstrap(self) -> GroupBootstrap:
        return GroupBootstrap(self.groups)

    @cached_property
    def _first(self) -> Arrays:
        return _read(next(iter(self.configurations.values())), {IMAGES, GROUPS})


def by_label(configurations: Iterable[Configuration]) -> StoredColumns:
    return StoredColumns({each.label: each for each in configurations})


def per_image(configuration: Configuration, metric: Metric) -> tuple[Array, Array]:
    """The ids of the images that have a result, and the metric's value on each."""
    arrays = _read(configuration, {IMAGES, HAS_RESULT, metric.key})
    chosen = arrays[HAS_RESULT]
    return arrays[IMAGES][chosen], arrays.get(metric.key, np.full(len(chosen), np.nan))[chosen]


def _read(configuration: Configuration, keys: Collection[str]) -> Arrays:
    if (arrays := _file(configuration).read(keys)) is None:
        store_columns([configuration], configuration.run.scored_images())
        return _read(configuration, keys)
    return arrays
