"""Correlation, and intervals and paired tests that respect groups of related images."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from math import nan, sqrt
from typing import Any, NamedTuple, TypeVar

import numpy as np

from foveal.metrics.resampling import resample_sums, swap_sums
from foveal.vision.arrays import Array

Pool = Callable[..., Array]
Columns = Sequence[Array]
Asked = TypeVar("Asked")

SUMS_AT_ONCE = 2**20
MAX_BLOCKS = 1000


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


class Sums(NamedTuple):
    by_group: Array
    """Columns × groups, over the items that have every column."""
    items: int
    has_spread: bool
    """One group says nothing about the spread between groups."""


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
    More than 1,000 groups are dealt at random into 1,000 blocks, which are as independent as the groups. That adds
    about 2% of noise to an interval's width, as much as the resampling has itself.

    >>> GroupBootstrap(np.array([0, 0, 1, 2])).mean(np.array([1.0, 3.0, 5.0, np.nan]))
    Estimate(value=3.0, low=2.0, high=5.0, items=3)
    """

    def __init__(self, groups: Array, *, resamples: int = 2000, seed: int = 0) -> None:
        names, self._group_of = np.unique(groups, return_inverse=True)
        self._count, self._resamples, self._seed = min(len(names), MAX_BLOCKS), resamples, seed
        if len(names) > MAX_BLOCKS:
            self._group_of = np.random.default_rng(seed).permutation(len(names))[self._group_of] % MAX_BLOCKS

    def mean(self, values: Array) -> Estimate:
        return self.pooled(np.divide, values, np.ones(len(values)))

    def pooled(self, pool: Pool, *columns: Array) -> Estimate:
        """Apply `pool` to the sums of the columns, over the items where all of them are defined."""
        return next(self.pooled_each([([pool], columns)]))[0]

    def paired(self, pool: Pool, one: Columns, other: Columns) -> Difference:
        """`pool` of one's columns minus that of the other's, over the items where both are defined.

        p is two-sided, from a permutation test that swaps the two sides of whole groups. It is exact up to 12 groups.
        """
        return next(self.paired_each([(pool, one, other)]))

    def pooled_each(self, questions: Iterable[tuple[Sequence[Pool], Columns]]) -> Iterator[list[Estimate]]:
        """Many at once, which is faster than one by one. Each set of columns may have several pools."""
        for batch in _batches((pools, self._sums(columns)) for pools, columns in questions):
            for (pools, sums), resampled in zip(batch, self._resampled(batch), strict=True):
                yield [_estimate(pool, sums, resampled) for pool in pools]

    def paired_each(self, questions: Iterable[tuple[Pool, Columns, Columns]]) -> Iterator[Difference]:
        for batch in _batches((pool, self._sums([*one, *other])) for pool, one, other in questions):
            sides = (np.split(sums.by_group, 2) for _, sums in batch)
            moves = swap_sums([other - one for one, other in sides], seed=self._seed)
            for (pool, sums), resampled, moved in zip(batch, self._resampled(batch), moves, strict=True):
                yield _difference(pool, sums, resampled, moved)

    def _sums(self, columns: Columns) -> Sums:
        defined = ~reduce(np.logical_or, map(np.isnan, columns))
        groups, sums = self._group_of[defined], np.empty((len(columns), self._count))
        for row, column in zip(sums, columns, strict=True):
            row[:] = np.bincount(groups, column[defined], self._count)
        return Sums(sums, len(groups), has_spread=bool(len(groups) and np.ptp(groups)))

    def _resampled(self, batch: Sequence[tuple[Any, Sums]]) -> list[Array]:
        return resample_sums([sums.by_group for _, sums in batch], resamples=self._resamples, seed=self._seed)


def _batches(questions: Iterable[tuple[Asked, Sums]]) -> Iterator[list[tuple[Asked, Sums]]]:
    batch, size = [], 0
    for question in questions:
        batch.append(question)
        if (size := size + question[1].by_group.size) >= SUMS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _estimate(pool: Pool, sums: Sums, resampled: Array) -> Estimate:
    if not sums.items:
        return Estimate(nan, nan, nan, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        value, values = float(pool(*sums.by_group.sum(axis=1))), pool(*resampled)
    values = values[np.isfinite(values)]
    low, high = np.percentile(values, [2.5, 97.5]) if sums.has_spread and len(values) else (nan, nan)
    return Estimate(value, float(low), float(high), sums.items)


def _difference(pool: Pool, sums: Sums, resampled: Array, moved: Array) -> Difference:
    split = len(moved)

    def difference(*both: Array) -> Array:
        return np.asarray(pool(*both[:split]) - pool(*both[split:]))

    value, low, high, items = _estimate(difference, sums, resampled)
    if np.isnan(low):
        return Difference(value, low, high, nan, items)
    totals = sums.by_group.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        swapped = np.abs(pool(*(totals[:split] + moved)) - pool(*(totals[split:] - moved)))
    return Difference(value, low, high, float(np.mean(~(swapped < abs(value) - 1e-12))), items)
