"""Curves over 256 thresholds, packed small enough to keep with every result."""

from base64 import b64decode, b64encode

import numpy as np

from foveal.vision.arrays import Array

POINTS = 256
SCALE = 60_000  # The E-measure can pass 1 slightly.


def pack_curve(curve: Array) -> str:
    return b64encode(np.rint(curve * SCALE).clip(0, 65535).astype("<u2").tobytes()).decode()


def unpack_curve(packed: str) -> Array:
    """In whole numbers, of which `SCALE` make 1."""
    return np.frombuffer(b64decode(packed), "<u2")


def peak_of_mean(*sums: Array) -> Array:
    """Pools a metric with a `curve`. The last sum is the number of images."""
    return np.asarray(np.max(sums[:-1], axis=0) / sums[-1] / SCALE)
