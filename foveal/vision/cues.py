"""The four cues that say where a background has detail worth a patch (Villata 2026)."""

from collections.abc import Iterable
from functools import partial

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels, require_rgb, require_same_size
from foveal.vision.diagnostics import gini
from foveal.vision.itti import itti

CUES = ("entropy", "edge", "saliency", "mix")
EDGE_WINDOW = (11, 11)


def cues(image: Pixels, roni: Mask, *, names: Iterable[str] = CUES, gamma: float = 1.0) -> dict[str, Array]:
    """Each named cue as a float32 field with a maximum of 255, or of 0 where the image gives it nothing.

    `roni` is true outside the region of interest. It enters only the weights of `mix`.

    >>> stripes = np.zeros((40, 60, 3), np.uint8)
    >>> stripes[:, 30:] = 200
    >>> edge = cues(stripes, np.ones((40, 60), bool), names=["edge"])["edge"]
    >>> float(edge[20, 30]), float(edge[20, 5])
    (255.0, 0.0)
    """
    require_rgb(image)
    require_same_size("mask", roni, image)
    names = list(names)
    if unknown := set(names) - set(CUES):
        raise ValueError(f"There is no cue {min(unknown)!r}. Choose from {', '.join(CUES)}.")
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    makers = {"entropy": partial(_entropy, grey), "edge": partial(_edge, grey), "saliency": partial(itti, image)}
    fields = {name: make() for name, make in makers.items() if name in names or "mix" in names}
    if "mix" in names:
        fields["mix"] = _mix(list(fields.values()), np.asarray(roni, bool), gamma)
    return {name: fields[name] for name in names}


def _entropy(grey: Array) -> Array:
    from foveal.vision.entropy import local_entropy

    return _to_255(local_entropy(grey))


def _edge(grey: Array) -> Array:
    at_or_below = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]), dtype=float)
    median = float(np.searchsorted(at_or_below, [(grey.size + 1) // 2, grey.size // 2 + 1]).mean())
    edges = cv2.Canny(cv2.GaussianBlur(grey, (3, 3), 0), 0.67 * median, min(1.33 * median, 255))
    counts = cv2.boxFilter(np.bitwise_and(edges, 1), -1, EDGE_WINDOW, normalize=False, borderType=cv2.BORDER_REFLECT)
    return _to_255(counts.astype(np.float32))


def _mix(fields: list[Array], roni: Mask, gamma: float) -> Array:
    mixed = np.zeros_like(fields[0])
    for field in fields:
        if mass := cv2.sumElems(field)[0]:
            mixed += field * np.float32((1 - gini(field[roni])) ** gamma / mass)
    return _to_255(mixed)


def _to_255(field: Array) -> Array:
    if peak := field.max():
        field /= peak
        field *= 255
    return field
