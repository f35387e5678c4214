"""Sums over random draws of groups.

The draws are kept as bytes and bits, and widened a block at a time: as floats they would fill 49 MB.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from foveal.vision.arrays import Array

SWAPS = 4096
GROUPS_AT_ONCE = 128
EXACT_IN_FLOAT32 = 2**24


def resample_sums(parts: Sequence[Array], *, resamples: int, seed: int) -> list[Array]:
    """Each part has a column per group. Its result has one per resample of the groups, drawn with replacement."""
    counts = _counts(parts[0].shape[1], resamples, seed)
    return _products(parts, lambda groups: counts[:, groups].T)


def swap_sums(parts: Sequence[Array], *, seed: int) -> list[Array]:
    """The same over subsets of the groups: all, or else `SWAPS` random ones. The first is empty."""
    count = parts[0].shape[1]
    if 2**count <= SWAPS:
        return _products(parts, lambda groups: np.arange(2**count) >> np.arange(count)[groups, None] & 1)
    bits = _swaps(count, seed)
    return _products(parts, lambda groups: np.unpackbits(bits[groups], axis=1))


@lru_cache(maxsize=1)
def _counts(count: int, resamples: int, seed: int) -> Array:
    rng, counts = np.random.default_rng(seed), np.empty((resamples, count), np.uint8)
    for row in counts:
        row[:] = np.bincount(rng.integers(count or 1, size=count), minlength=count)
    return counts


@lru_cache(maxsize=1)
def _swaps(count: int, seed: int) -> Array:
    rng, blocks = np.random.default_rng(seed), []
    for start in range(0, count, GROUPS_AT_ONCE):
        block = rng.integers(2, size=(min(GROUPS_AT_ONCE, count - start), SWAPS), dtype=np.uint8)
        block[:, 0] = 0
        blocks.append(np.packbits(block, axis=1))
    return np.concatenate(blocks)


def _products(parts: Sequence[Array], draws: Callable[[slice], Array]) -> list[Array]:
    total = np.zeros((sum(map(len, parts)), draws(slice(0)).shape[1]))
    for start in range(0, parts[0].shape[1], GROUPS_AT_ONCE):
        groups = slice(start, start + GROUPS_AT_ONCE)
        sums = np.concatenate([part[:, groups] for part in parts])
        # Small whole numbers lose nothing in single precision, which is twice as fast.
        is_exact = np.array_equal(sums, sums.round()) and 255 * np.abs(sums).sum(axis=1).max() < EXACT_IN_FLOAT32
        precision = np.float32 if is_exact else np.float64
        total += sums.astype(precision) @ draws(groups).astype(precision)
    return np.split(total, np.cumsum([len(part) for part in parts[:-1]], dtype=int))
