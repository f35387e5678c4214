"""Measures, free of Django. Each scores one item; averaging is a separate step. Undefined values are NaN."""

from foveal.metrics.clicks import object_chi2, spearman, tier_chi2, top_cell
from foveal.metrics.statistics import GroupBootstrap, holm

__all__ = ["GroupBootstrap", "holm", "object_chi2", "spearman", "tier_chi2", "top_cell"]
