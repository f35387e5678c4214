"""Trying many thresholds at once against the true ranks."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from foveal.metrics.ranks import RANKS, Counts
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array

FOLDS = 5


class Pairs(NamedTuple):
    """For each label of an image: the image's number, the label's score and its true rank."""

    images: Array
    scores: Array
    true: Array

    def where(self, chosen: Array) -> "Pairs":
        return Pairs(*(column[chosen] for column in self))

    def counts(self, triples: Array) -> Counts:
        """The counts that each of the n × 3 rising thresholds would give."""
        tables = np.zeros((len(triples), 5, 5), int)
        for rank in RANKS:
            scores = np.sort(self.scores[self.true == rank])
            tables[:, rank, 1:] = np.diff(np.searchsorted(scores, triples), prepend=0, append=len(scores))
        return Counts.of(tables)


def cross_validated(pairs: Pairs, grid: Array, groups: Array, seed: int) -> Array:
    """Three thresholds per image: those with the best macro F1 on the folds that do not hold its group."""
    ranked_groups = np.unique(groups[pairs.images])
    if len(ranked_groups) < 2:
        raise FovealError("Fitting thresholds needs true ranks for at least two independent images.")
    fold_of_group = np.full(groups.max() + 1, -1)
    fold_of_group[np.random.default_rng(seed).permutation(ranked_groups)] = np.arange(len(ranked_groups)) % FOLDS
    folds, triples = fold_of_group[groups], np.array(list(combinations_with_replacement(grid, 3)))
    thresholds = np.empty((len(groups), 3))
    for fold in np.unique(folds):
        training = pairs.where(folds[pairs.images] != fold)
        thresholds[folds == fold] = triples[np.argmax(training.counts(triples).macro().f1)]
    return thresholds
