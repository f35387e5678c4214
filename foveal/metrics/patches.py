"""The geometry of a set of patches."""

from math import nan

import numpy as np

from foveal.vision.patches import Patches


def overlap(patches: Patches) -> float:
    """The share of covered pixels that are covered more than once.

    >>> overlap(Patches(np.array([[1, 1], [1, 3]]), side=3))
    0.2
    """
    if not len(patches.centres):
        return nan
    counts = patches.counts(tuple(patches.centres.max(axis=0) + patches.side))
    return int(np.count_nonzero(counts > 1)) / int(np.count_nonzero(counts))


def mean_centre_distance(patches: Patches) -> float:
    """MCD: the mean distance between pairs of centres, in pixels.

    >>> mean_centre_distance(Patches(np.array([[1, 1], [4, 5]]), side=3))
    5.0
    """
    count = len(patches.centres)
    distances = np.linalg.norm(patches.centres[:, None] - patches.centres, axis=2)
    return float(distances.sum()) / (count * (count - 1)) if count > 1 else nan
