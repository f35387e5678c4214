"""Correlation, and confidence intervals that respect groups of related images."""

from collections.abc import Callable
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from foveal.vision.arrays import Array

Pool = Callable[..., Array]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    items: int


def midranks(values: Array) -> Array:
    """Ranks from 1, with equal values sharing their mean rank."""
    _, position, counts = np.unique(values.ravel(), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[position])


def pearson(one: Array, other: Array) -> float:
    one, other = one.ravel() - one.mean(), other.ravel() - other.mean()
    spread = sqrt(float(one @ one) * float(other @ other))
    return float(one @ other) / spread if spread else nan


class GroupBootstrap:
    """95% percentile intervals from resampling whole groups, since frames of one scene are not independent.

    Every estimate uses the same resamples, so the mean of per-item differences is a paired comparison.

    >>> GroupBootstrap(np.array([0, 0, 1, 2])).mean(np.array([1.0, 3.0, 5.0, np.nan]))
    Estimate(value=3.0, low=2.0, high=5.0, items=3)
    """

    def __init__(self, groups: Array, *, resamples: int = 2000, seed: int = 0) -> None:
        names, self._group_of = np.unique(groups, return_inverse=True)
        count, rng = len(names), np.random.default_rng(seed)
        self._weights = np.empty((resamples, count))
        for row in self._weights:
            row[:] = np.bincount(rng.integers(count or 1, size=count), minlength=count)

    def mean(self, values: Array) -> Estimate:
        return self.pooled(np.divide, values, np.ones(len(values)))

    def pooled(self, pool: Pool, *columns: Array) -> Estimate:
        """Apply `pool` to the sums of the columns, over the items where all of them are defined."""
        defined = ~np.isnan(columns).any(axis=0)
        groups = self._group_of[defined]
        if not len(groups):
            return Estimate(nan, nan, nan, 0)
        sums = [np.bincount(groups, column[defined], self._weights.shape[1]) for column in columns]
        with np.errstate(divide="ignore", invalid="ignore"):
            value = float(pool(*(column.sum() for column in sums)))
            resampled = pool(*(self._weights @ column for column in sums))
        resampled = resampled[np.isfinite(resampled)]
        # One group says nothing about the spread between groups.
        low, high = np.percentile(resampled, [2.5, 97.5]) if np.ptp(groups) and len(resampled) else (nan, nan)
        return Estimate(value, float(low), float(high), len(groups))
