"""Measures, free of Django. Each scores one item; averaging is a separate step. Undefined values are NaN."""

from foveal.metrics.clicks import object_chi2, spearman, tier_chi2, top_cell
from foveal.metrics.maps import Fixations
from foveal.metrics.masks import SalientMask, grid_f
from foveal.metrics.objects import object_rank_scores
from foveal.metrics.ranks import rank_agreement
from foveal.metrics.statistics import GroupBootstrap, holm

__all__ = [
    "Fixations",
    "GroupBootstrap",
    "SalientMask",
    "grid_f",
    "holm",
    "object_chi2",
    "object_rank_scores",
    "rank_agreement",
    "spearman",
    "tier_chi2",
    "top_cell",
]
