"""`dpp` and `dpp-prob`: greedy selection under a determinantal point process.

The gains are updated by an incremental Cholesky factorisation (Chen, Zhang and Zhou, NeurIPS 2018), so the kernel
is never built.
"""

from collections.abc import Iterator
from hashlib import sha256

import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.diagnostics import correlation_length, gini
from foveal.vision.selectors.canvas import FLOOR, TEMPERATURE, Canvas, Centre, draw
from foveal.vision.ties import midranks

MAX_CANDIDATES = 50_000
JITTER = 1e-6  # Keeps the kernel positive definite.
WIDTHS = (0.05, 0.25)
REMEMBERED_FIELDS = 16

_recent_settings: dict[object, tuple[float, float]] = {}


def determinantal_points(canvas: Canvas, rng: np.random.Generator | None) -> Iterator[Centre]:
    points = _candidates(canvas, rng)
    if not len(points):
        return
    ranks = midranks(canvas.field[tuple(points.T)])
    power, width = _kernel_settings(canvas.field)
    weights = (ranks / len(points)) ** (2 * power)
    ys, xs = np.ascontiguousarray((points / canvas.roni.shape).T) / (width * np.sqrt(2))
    novelty, factors, chosen = np.full(len(points), 1 + JITTER), np.empty((32, len(points))), 0
    for _ in points:
        gains = weights * np.maximum(novelty, JITTER)
        index = draw(gains ** (1 / TEMPERATURE), rng, 1)[0] if rng else gains.argmax()
        weights[index] = 0
        y, x = points[index].tolist()
        if not canvas.under((y, x)).any():
            continue
        yield y, x
        if chosen == len(factors):
            factors = np.concatenate([factors, np.empty_like(factors)])
        similarity = np.exp(-((ys - ys[index]) ** 2) - (xs - xs[index]) ** 2)
        factors[chosen] = (similarity - factors[:chosen, index] @ factors[:chosen]) / max(novelty[index], JITTER) ** 0.5
        novelty -= factors[chosen] ** 2
        chosen += 1


def _kernel_settings(field: Array) -> tuple[float, float]:
    """They cost more than a selection, and other seeds and budgets share them. Hashing a field costs far less."""
    key = (field.shape, field.dtype.str, sha256(np.ascontiguousarray(field).data).digest())
    if not (settings := _recent_settings.get(key)):
        if len(_recent_settings) > REMEMBERED_FIELDS:
            _recent_settings.clear()
        width = float(np.clip(correlation_length(field) / min(field.shape), *WIDTHS))
        settings = _recent_settings[key] = 1 + gini(field), width
    return settings


def _candidates(canvas: Canvas, rng: np.random.Generator | None) -> Array:
    stride = max(canvas.half, 1)
    points = np.argwhere(canvas.roni[canvas.interior][::stride, ::stride]) * stride + canvas.half
    if len(points) <= MAX_CANDIDATES:
        return points
    # Adding Gumbel noise and keeping the best is drawing without replacement.
    keys = np.log(canvas.field[tuple(points.T)] + FLOOR) / TEMPERATURE + (rng.gumbel(size=len(points)) if rng else 0)
    return points[np.sort(np.argpartition(-keys, MAX_CANDIDATES)[:MAX_CANDIDATES])]
