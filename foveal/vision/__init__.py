"""Methods on arrays, free of Django. Images are RGB `uint8` arrays and masks are `bool`."""

from foveal.vision.cues import cues
from foveal.vision.density import density
from foveal.vision.diagnostics import diagnostics
from foveal.vision.grid import Grid, rank_cells, tiers
from foveal.vision.inpainting import inpaint
from foveal.vision.itti import itti
from foveal.vision.patches import Patches, select_patches
from foveal.vision.sara import SaraRanking, sara
from foveal.vision.selection import select_object

__all__ = [
    "Grid",
    "Patches",
    "SaraRanking",
    "cues",
    "density",
    "diagnostics",
    "inpaint",
    "itti",
    "rank_cells",
    "sara",
    "select_object",
    "select_patches",
    "tiers",
]
