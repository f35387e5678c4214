"""How far annotators agree on ordered ratings, beyond what chance would give."""

from math import nan
from typing import Literal

import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.ties import midranks


def ordinal_alpha(ratings: Array) -> float:
    """Krippendorff's α with the ordinal metric (Krippendorff 2011, *Computing Krippendorff's Alpha-Reliability*).

    `ratings` has a row per annotator and a column per unit, with NaN where there is no rating. Units rated
    once are left out. It is NaN if the remaining ratings are all the same.

    >>> round(ordinal_alpha(np.array([[1, 2, 3, 4, 4], [1, 2, 4, 4, np.nan]])), 3)
    0.91
    """
    rated = ~np.isnan(ratings)
    rated &= rated.sum(axis=0) > 1
    if len(np.unique(ratings[rated])) < 2:
        return nan
    # The ordinal distance between two values is the squared difference of their midranks, so both
    # disagreements are sums of squares, and no table of coincidences is needed.
    ranks = midranks(ratings[rated])
    _, units, sizes = np.unique(np.nonzero(rated)[1], return_inverse=True, return_counts=True)
    deviations = ranks - (np.bincount(units, ranks) / sizes)[units]
    observed = (np.bincount(units, deviations**2) * sizes / (sizes - 1)).sum() / len(ranks)
    return float(1 - observed / ranks.var(ddof=1))


def weighted_kappa(one: Array, other: Array, *, weights: Literal["quadratic", "linear"] = "quadratic") -> float:
    """Cohen's weighted κ (1968) over the units that both annotators rated; the others are NaN in either.

    A disagreement weighs the squared or absolute difference of the ratings. It is NaN if all ratings are the same.

    >>> round(weighted_kappa(np.array([1, 2, 3, 4]), np.array([1, 2, 4, 4])), 3)
    0.917
    """
    power = {"quadratic": 2, "linear": 1}[weights]
    both = ~(np.isnan(one) | np.isnan(other))
    one, other = one[both].astype(float), other[both].astype(float)
    (rows, row_counts), (columns, column_counts) = (np.unique(each, return_counts=True) for each in (one, other))
    by_chance = row_counts @ np.abs(rows[:, None] - columns) ** power @ column_counts
    return float(1 - len(one) * (np.abs(one - other) ** power).sum() / by_chance) if by_chance else nan
