"""Correlation, and intervals and paired tests that respect groups of related images."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from foveal.vision.arrays import Array

Pool = Callable[..., Array]

SWAPS = 4096


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    items: int


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p: float
    items: int


def midranks(values: Array) -> Array:
    """Ranks from 1, with equal values sharing their mean rank."""
    _, position, counts = np.unique(values.ravel(), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[position])


def pearson(one: Array, other: Array) -> float:
    one, other = one.ravel() - one.mean(), other.ravel() - other.mean()
    spread = sqrt(float(one @ one) * float(other @ other))
    return float(one @ other) / spread if spread else nan


def holm(p_values: Array) -> Array:
    """Holm's correction for multiple comparisons. Undefined tests stay so, and do not count.

    >>> holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    corrected = np.full(len(p_values), nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


class GroupBootstrap:
    """95% percentile intervals from resampling whole groups, since frames of one scene are not independent.

    Every estimate uses the same resamples, so the mean of per-item differences is a paired comparison.

    >>> GroupBootstrap(np.array([0, 0, 1, 2])).mean(np.array([1.0, 3.0, 5.0, np.nan]))
    Estimate(value=3.0, low=2.0, high=5.0, items=3)
    """

    def __init__(self, groups: Array, *, resamples: int = 2000, seed: int = 0) -> None:
        names, self._group_of = np.unique(groups, return_inverse=True)
        count, rng = len(names), np.random.default_rng(seed)
        self._seed, self._weights = seed, np.empty((resamples, count))
        for row in self._weights:
            row[:] = np.bincount(rng.integers(count or 1, size=count), minlength=count)

    def mean(self, values: Array) -> Estimate:
        return self.pooled(np.divide, values, np.ones(len(values)))

    def pooled(self, pool: Pool, *columns: Array) -> Estimate:
        """Apply `pool` to the sums of the columns, over the items where all of them are defined."""
        return self.pooled_each([pool], *columns)[0]

    def pooled_each(self, pools: Sequence[Pool], *columns: Array) -> list[Estimate]:
        """Several estimates from the same columns, which are resampled once."""
        sums, groups = self._sums(columns)
        if not len(groups):
            return [Estimate(nan, nan, nan, 0)] * len(pools)
        totals, resampled_totals, estimates = sums.sum(axis=1), sums @ self._weights.T, []
        for pool in pools:
            with np.errstate(divide="ignore", invalid="ignore"):
                value, resampled = float(pool(*totals)), pool(*resampled_totals)
            resampled = resampled[np.isfinite(resampled)]
            # One group says nothing about the spread between groups.
            low, high = np.percentile(resampled, [2.5, 97.5]) if np.ptp(groups) and len(resampled) else (nan, nan)
            estimates.append(Estimate(value, float(low), float(high), len(groups)))
        return estimates

    def _sums(self, columns: Sequence[Array]) -> tuple[Array, Array]:
        """Columns × groups, and the group of each item that has every column."""
        defined = ~np.isnan(columns).any(axis=0)
        groups = self._group_of[defined]
        return np.array([np.bincount(groups, column[defined], self._weights.shape[1]) for column in columns]), groups

    def paired(self, pool: Pool, one: Sequence[Array], other: Sequence[Array]) -> Difference:
        """`pool` of one's columns minus that of the other's, over the items where both are defined.

        p is two-sided, from a permutation test that swaps the two sides of whole groups. It is exact up to 12 groups.
        """
        columns, split = [*one, *other], len(one)

        def difference(*sums: Array) -> Array:
            return np.asarray(pool(*sums[:split]) - pool(*sums[split:]))

        value, low, high, items = self.pooled(difference, *columns)
        if np.isnan(low):
            return Difference(value, low, high, nan, items)
        sums, _ = self._sums(columns)
        moved, totals = (sums[split:] - sums[:split]) @ self._swaps, sums.sum(axis=1, keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            swapped = np.abs(difference(*(totals[:split] + moved), *(totals[split:] - moved)))
        return Difference(value, low, high, float(np.mean(~(swapped < abs(value) - 1e-12))), items)

    @cached_property
    def _swaps(self) -> Array:
        """Groups × permutations, 1 where a group's sides are swapped. The first swaps nothing."""
        count = self._weights.shape[1]
        if 2**count <= SWAPS:
            return np.asarray(np.arange(2**count) >> np.arange(count)[:, None] & 1, float)
        swaps = np.random.default_rng(self._seed).integers(2, size=(count, SWAPS), dtype=np.uint8).astype(float)
        swaps[:, 0] = 0
        return swaps
