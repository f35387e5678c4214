"""Measures, free of Django. Each scores one item; averaging is a separate step. Undefined values are NaN."""

from foveal.metrics.clicks import object_chi2, spearman, tier_chi2, top_cell
from foveal.metrics.fidelity import perceptual_fidelity, psnr, semantic_fidelity, ssim
from foveal.metrics.maps import Fixations
from foveal.metrics.masks import SalientMask, grid_f
from foveal.metrics.objects import object_rank_scores
from foveal.metrics.patches import mean_centre_distance, overlap
from foveal.metrics.ranks import rank_agreement
from foveal.metrics.statistics import GroupBootstrap, holm

__all__ = [
    "Fixations",
    "GroupBootstrap",
    "SalientMask",
    "grid_f",
    "holm",
    "mean_centre_distance",
    "object_chi2",
    "object_rank_scores",
    "overlap",
    "perceptual_fidelity",
    "psnr",
    "rank_agreement",
    "semantic_fidelity",
    "spearman",
    "ssim",
    "tier_chi2",
    "top_cell",
]
