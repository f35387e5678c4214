"""What a selector works on."""

import numpy as np

from foveal.vision.arrays import Array, Mask

Centre = tuple[int, int]

FLOOR = 1e-8  # Added to a cue's values, so that a field with no mass is drawn from uniformly.
TEMPERATURE = 0.7


class Canvas:
    """A cue, and which pixels of the background no patch covers yet."""

    def __init__(self, field: Array, roni: Mask, side: int) -> None:
        self.field, self.roni, self.side, self.half = field, roni, side, side // 2
        self.uncovered = roni.copy()
        height, width = roni.shape
        self.interior = np.s_[self.half : height - self.half, self.half : width - self.half]
        """The centres whose patches lie inside the image."""

    def under(self, centre: Centre) -> Mask:
        """A view of `uncovered` under a patch."""
        top, left = centre[0] - self.half, centre[1] - self.half
        return self.uncovered[top : top + self.side, left : left + self.side]


def draw(weights: Array, rng: np.random.Generator, count: int) -> Array:
    """Flat indices, in proportion to the weights."""
    return draw_cumulative(np.cumsum(weights, dtype=float), rng, count)


def draw_cumulative(cumulative: Array, rng: np.random.Generator, count: int) -> Array:
    return np.asarray(cumulative.searchsorted(cumulative[-1] * rng.random(count), side="right"))
