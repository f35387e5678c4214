"""Agreement between a ranked grid and people's clicks (Seychell 2021, chapter 7)."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np
import scipy  # Its parts load on first use, which keeps them out of the site's start.

from foveal.metrics.statistics import pearson
from foveal.vision.arrays import Array
from foveal.vision.grid import TIER_COUNT
from foveal.vision.ties import midranks

OBJECT_COVERAGE = 0.1


class TierTest(NamedTuple):
    chi2: float
    p: float
    cramers_v: float
    top_tier_share: float
    binomial_p: float


class ObjectTest(NamedTuple):
    chi2: float
    p: float
    table: Array


def spearman(scores: Array, counts: Array) -> float:
    """Spearman's ρ between cell scores and click counts; undefined where either is constant.

    >>> spearman(np.array([0.1, 0.5, 0.9]), np.array([0, 2, 30]))
    1.0
    """
    return pearson(midranks(scores), midranks(counts))


def top_cell(ranks: Array, counts: Array) -> float:
    """1 where no cell has more clicks than the one ranked first, otherwise 0."""
    return float(counts.flat[ranks.argmin()] == counts.max()) if counts.any() else nan


def tier_chi2(tiers: Array, counts: Array, areas: Array) -> TierTest:
    """Clicks per tier against the tiers' shares of the area.

    χ² also rejects for a method that is wrong, so `binomial_p` tests one-sidedly that the top tier has more
    clicks than chance would give it.
    """
    clicks = int(counts.sum())
    observed = np.bincount(tiers.ravel(), counts.ravel())
    if not clicks or len(observed) < 2:
        return TierTest(nan, nan, nan, nan, nan)
    shares = np.bincount(tiers.ravel(), areas.ravel()) / areas.sum()
    chi2 = float(((observed - clicks * shares) ** 2 / (clicks * shares)).sum())
    freedom = len(observed) - 1
    return TierTest(
        chi2=chi2,
        p=float(scipy.special.chdtrc(freedom, chi2)),
        cramers_v=sqrt(chi2 / (clicks * freedom)),
        top_tier_share=float(observed[0] / clicks),
        binomial_p=float(scipy.special.bdtrc(int(observed[0]) - 1, clicks, shares[0])),
    )


def object_chi2(method_tiers: Array, click_tiers: Array, coverage: Array) -> ObjectTest:
    """Pearson's test of homogeneity between the tiers that a method and the clicks give an object's cells.

    `coverage` is the share of each cell under the object. Where both put every cell in one tier, p is 1.
    """
    cells = coverage >= OBJECT_COVERAGE
    cells.flat[coverage.argmax()] = True
    table = np.array([np.bincount(tiers[cells], minlength=TIER_COUNT) for tiers in (method_tiers, click_tiers)])
    method, clicks = table[:, table.any(axis=0)]
    # Both rows count the same cells, so each expected value is its column's mean.
    chi2 = float(((method - clicks) ** 2 / (method + clicks)).sum())
    return ObjectTest(chi2, float(scipy.special.chdtrc(len(method) - 1, chi2)) if len(method) > 1 else 1.0, table)
