"""`sgc`: saliency-guided coverage."""

from collections.abc import Iterator

import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.selectors.canvas import FLOOR, Canvas, Centre, draw_cumulative

PROPOSALS = 32


def guided_coverage(canvas: Canvas, rng: np.random.Generator) -> Iterator[Centre]:
    """Draws in proportion to the cue times the density of uncovered pixels around, without computing that density.

    A pixel is proposed by the cue alone, and accepted if both it and one random pixel of its window are uncovered.
    """
    shape, half, uncovered = np.array(canvas.roni.shape)[:, None], canvas.half, canvas.uncovered
    cumulative, count = _cumulative(canvas), PROPOSALS
    while cumulative[-1]:
        points = np.array(np.divmod(draw_cumulative(cumulative, rng, count), canvas.roni.shape[1]))
        probes = points + rng.integers(-half, half + 1, points.shape)
        probes = np.minimum(np.maximum(probes, -1 - probes), 2 * shape - 1 - probes)  # Reflected at the border.
        if (accepted := uncovered[tuple(points)] & uncovered[tuple(probes)]).any():
            y, x = np.clip(points[:, accepted.argmax()], half, shape[:, 0] - 1 - half).tolist()
            yield y, x
        else:
            cumulative, count = _cumulative(canvas), min(2 * count, 4 * canvas.side**2 + PROPOSALS)


def _cumulative(canvas: Canvas) -> Array:
    weights = np.add(canvas.field, FLOOR, dtype=float, order="C")
    weights *= canvas.uncovered
    return np.cumsum(weights.ravel(), out=weights.ravel())
