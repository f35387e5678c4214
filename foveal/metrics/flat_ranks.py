"""Many images' `{label: rank}` as arrays, so that a large dataset is compared in milliseconds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from foveal.vision.arrays import Array


class FlatRanks(NamedTuple):
    """`images`, `labels` and `ranks` have an item for each label of each image."""

    images: Array
    labels: Array
    """Indices into `names`."""
    ranks: Array
    names: Array
    defined: Array
    """For each image, whether it is ranked at all. One with no labels can be."""

    @classmethod
    def of(cls, by_image: Iterable[Mapping[str, int] | None]) -> "FlatRanks":
        codes: dict[str, int] = {}
        sizes, labels, ranks = [], list[int](), list[int]()
        for own in by_image:
            sizes.append(-1 if own is None else len(own))
            if own:
                labels += [codes.setdefault(name, len(codes)) for name in own]
                ranks += own.values()
        images = np.repeat(np.arange(len(sizes)), np.maximum(sizes, 0).astype(int))
        return cls(images, np.array(labels, int), np.array(ranks, int), np.array([*codes], str), np.array(sizes) >= 0)

    def ranks_at(self, other: "FlatRanks") -> Array:
        """The rank here of each of the other's items, or 0."""
        names, codes = np.unique(np.concatenate([self.names, other.names]), return_inverse=True)
        own = self.images * len(names) + codes[self.labels]
        wanted = other.images * len(names) + codes[len(self.names) + other.labels]
        _, here, there = np.intersect1d(own, wanted, assume_unique=True, return_indices=True)
        ranks = np.zeros(len(wanted), int)
        ranks[there] = self.ranks[here]
        return ranks

    def transitions(self, predicted: "FlatRanks") -> Array:
        """For each image that both define, 5 × 5 counts of its labels by true and predicted rank, 0 to 4."""
        count = len(self.defined)
        cells = (5 * self.ranks_at(predicted) + predicted.ranks) * count + predicted.images
        # Images come last in memory, since NumPy is slow along short axes.
        tables = np.bincount(cells, minlength=25 * count).reshape(5, 5, count)
        true = np.bincount(self.ranks * count + self.images, minlength=5 * count).reshape(5, count)
        tables[:, 0] = true - tables[:, 1:].sum(axis=1)
        tables[0, 0] = 0
        tables *= self.defined & predicted.defined
        return np.moveaxis(tables, -1, 0)


def transition_tables(truths: Sequence[Mapping[str, int]], predictions: Sequence[Mapping[str, int]]) -> Array:
    return FlatRanks.of(truths).transitions(FlatRanks.of(predictions))
