"""One image's objects, true and candidate."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from foveal.evaluation import truth
from foveal.evaluation.kind import image_rng
from foveal.evaluation.kinds.object_rank.truth import order_of_clicks, true_masks
from foveal.evaluation.maps.sight import Sight
from foveal.vision import Grid
from foveal.vision.arrays import Array, Mask
from foveal.vision.ordering import object_values, order_by


class Prediction(NamedTuple):
    """Objects of a method's own, most salient first, and the rank map if they came as one."""

    masks: list[Mask]
    rank_map: Array | None = None


class Scene:
    """`candidates` are the objects that methods put in order, by id."""

    def __init__(self, sight: Sight, frozen: dict[str, Any]) -> None:
        run, image = sight.run, sight.image
        self.sight, self.order, self._answers = sight, frozen["order"], frozen.get("answers")
        self._true = true_masks(run, image)
        self.candidates = self._true
        if run.pinned["objects"] != run.pinned.get("true_objects"):
            self.candidates = truth.masks_of(truth.pinned_objects(run, image).filter(is_crowd=False), image)
        self._masks = self.candidates | self._true
        self._masks |= truth.masks_of(image.image_objects.filter(pk__in=self.order).exclude(pk__in=self._masks), image)
        self.areas = np.array([np.count_nonzero(mask) for mask in self.candidates.values()], float)
        self.coverages, self.halves = cache(self._coverages), cache(self._halves)
        self._values: dict[tuple[int, str], tuple[Array, Array]] = {}

    def masks(self, ids: Sequence[int]) -> list[Mask]:
        return [self._masks[pk] for pk in ids if pk in self._masks]

    def ordered(self, values: Array, ties: Array | None = None) -> list[int]:
        ids = list(self.candidates)
        return [ids[index] for index in order_by(values, ties)]

    def values(self, field: Array, rule: str) -> Array:
        """Each candidate's "mean" or "max" of a map."""
        if (key := (id(field), rule)) not in self._values:
            self._values[key] = field, object_values(field, list(self.candidates.values()), rule=rule)
        return self._values[key][1]

    def _coverages(self, size: int) -> list[Array]:
        return list(map(Grid(self.sight.image.shape, size).coverage, self.candidates.values()))

    def _halves(self, seed: int) -> list[list[int]]:
        """The orders that two random halves of the people give, if there are two people."""
        if self._answers is None:
            return [order_of_clicks(half, self._true, self.sight.sigma) for half in self.sight.halves(seed) or ()]
        if len(self._answers) < 2:
            return []
        shuffled = image_rng(self.sight.image, seed).permutation(len(self._answers))
        return [_borda([self._answers[index] for index in half]) for half in np.array_split(shuffled, 2)]


def _borda(orders: Sequence[Sequence[int]]) -> list[int]:
    longest, points = max(map(len, orders)), Counter[int]()
    for order in orders:
        points.update({pk: longest - place for place, pk in enumerate(order)})
    return [pk for pk, _ in points.most_common()]
