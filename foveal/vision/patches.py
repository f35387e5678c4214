"""Choosing square patches of the background (Villata 2026)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from foveal.vision.arrays import Array, Mask, require_same_size
from foveal.vision.selectors.canvas import Canvas, Centre
from foveal.vision.selectors.coverage import guided_coverage
from foveal.vision.selectors.determinantal import determinantal_points
from foveal.vision.selectors.farthest import farthest_points

MAX_PATCHES = 500
SELECTORS: dict[str, Callable[[Canvas, np.random.Generator], Iterator[Centre]]] = {
    "sgc": guided_coverage,
    "fps": lambda canvas, rng: farthest_points(canvas, None),
    "fps-prob": farthest_points,
    "dpp": lambda canvas, rng: determinantal_points(canvas, None),
    "dpp-prob": determinantal_points,
}
RANDOM_SELECTORS = ("sgc", "fps-prob", "dpp-prob")


@dataclass(frozen=True)
class Patches:
    centres: Array
    """n × 2 of (y, x), in the order chosen."""
    side: int
    coverage: float = 0.0
    """The share of the background that the patches cover."""
    shortfall: float = 0.0
    """How far that is below the budget, when the candidates or the 500 patches ran out first."""

    def windows(self) -> list[tuple[slice, slice]]:
        half = self.side // 2
        return [np.s_[y - half : y + half + 1, x - half : x + half + 1] for y, x in self.centres.tolist()]

    def counts(self, shape: tuple[int, ...]) -> Array:
        """How many patches cover each pixel."""
        counts = np.zeros(shape[:2], np.uint16)
        for window in self.windows():
            counts[window] += 1
        return counts


def patch_side(shape: tuple[int, ...], patch_ratio: float) -> int:
    """Always odd.

    >>> patch_side((480, 640), 0.10)
    47
    """
    shorter = (min(shape[:2]) - 1) | 1
    return int(patch_ratio * (shorter - 1)) | 1


def select_patches(
    field: Array,
    roni: Mask,
    *,
    selector: str = "fps",
    budget: float = 0.15,
    patch_ratio: float = 0.10,
    seed: int | np.random.Generator = 42,
) -> Patches:
    """Patches inside the image that cover the share `budget` of `roni`, the background, guided by a cue.

    `patch_ratio` is a patch's side as a share of the image's shorter side. An empty background gets no patches.

    >>> patches = select_patches(np.ones((50, 50)), np.ones((50, 50), bool), budget=0.02)
    >>> patches.centres.tolist(), patches.side
    ([[47, 47], [2, 47]], 5)
    """
    if selector not in SELECTORS:
        raise ValueError(f"There is no selector {selector!r}. Choose from {', '.join(SELECTORS)}.")
    if not (0 <= budget <= 1 and 0 <= patch_ratio <= 1):
        raise ValueError("The budget and the patch ratio are shares, from 0 to 1.")
    if field.ndim != 2 or not field.size or not 0 <= field.min() <= field.max() < np.inf:
        raise ValueError("The field must be an H × W array of finite values, none of them negative.")
    require_same_size("mask", roni, field)
    field = np.asarray(field, np.result_type(field, np.float32))
    canvas = Canvas(field, np.asarray(roni, bool), patch_side(field.shape, patch_ratio))
    area, covered, centres = int(np.count_nonzero(canvas.roni)), 0, []
    if area and budget:
        for centre in islice(SELECTORS[selector](canvas, np.random.default_rng(seed)), MAX_PATCHES):
            centres.append(centre)
            covered += int(np.count_nonzero(window := canvas.under(centre)))
            window[:] = False
            if covered / area >= budget:
                break
    coverage = covered / area if area else 1.0
    return Patches(np.array(centres, int).reshape(-1, 2), canvas.side, coverage, max(budget - coverage, 0.0))
