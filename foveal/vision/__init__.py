"""Methods on arrays, free of Django. Images are RGB `uint8` arrays and masks are `bool`."""

from foveal.vision.density import density
from foveal.vision.grid import Grid, rank_cells, tiers
from foveal.vision.itti import itti
from foveal.vision.sara import SaraRanking, sara

__all__ = ["Grid", "SaraRanking", "density", "itti", "rank_cells", "sara", "tiers"]
