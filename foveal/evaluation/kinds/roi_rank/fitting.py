"""Trying many thresholds at once against the true ranks."""

from math import prod
from typing import NamedTuple

import numpy as np

from foveal.metrics.ranks import RANKS, WEIGHTS, Counts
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
    folds, thresholds = fold_of_group[groups], np.empty((len(groups), 3))
    shape = (FOLDS, len(grid) + 1, len(RANKS))
    places = folds[pairs.images], grid.searchsorted(pairs.scores, "right"), pairs.true - 1
    by_fold = np.bincount(np.ravel_multi_index(places, shape), minlength=prod(shape)).reshape(shape)
    for fold in np.unique(folds):
        thresholds[folds == fold] = grid[_best_thresholds(by_fold[np.arange(FOLDS) != fold].sum(axis=0))]
    return thresholds


def _best_thresholds(between: Array) -> list[int]:
    """The first three rising places in a grid with the best macro F1, from the pairs between its values by true rank.

    A rank's F1 depends only on the two thresholds around it, so each span is scored once.
    """
    below = np.pad(between.cumsum(axis=0), ((1, 0), (0, 0)))
    within = below - below[:, None]  # From one edge, to another, by true rank.
    spans = Counts(within, below[-1], within.sum(-1, keepdims=True)).per_rank().f1 * WEIGHTS
    spans[np.tril_indices(len(below), -1)] = -np.inf
    inner = slice(1, -1)
    lower, upper = spans[0, inner, None, 0] + spans[inner, inner, 1], spans[inner, inner, 2] + spans[inner, -1, 3]
    first, second = divmod(int((lower + upper.max(axis=1)).round(12).argmax()), len(lower))
    return [first, second, int(upper[second].round(12).argmax())]
