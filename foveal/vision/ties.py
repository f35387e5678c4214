"""Ranking values among which some are equal. Importing `scipy.stats` for this would slow every start."""

import numpy as np

from foveal.vision.arrays import Array


def midranks(values: Array) -> Array:
    """Ranks from 1, with equal values sharing their mean rank.

    >>> midranks(np.array([7, 3, 7])).tolist()
    [2.5, 1.0, 2.5]
    """
    _, position, counts = np.unique(values.ravel(), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[position])
