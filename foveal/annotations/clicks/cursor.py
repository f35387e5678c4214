"""Cursor paths are stored as little-endian float32 triples: x, y, and milliseconds since onset (NaN if unknown)."""

import numpy as np

from foveal.vision.arrays import Array


def pack_path(points: Array) -> bytes | None:
    """From n × 3 points, or n × 2 where the times are unknown."""
    if not len(points):
        return None
    packed = np.full((len(points), 3), np.nan, "<f4")
    packed[:, : points.shape[1]] = points
    return packed.tobytes()


def unpack_path(packed: bytes | memoryview) -> Array:
    return np.frombuffer(packed, "<f4").reshape(-1, 3).astype(float).round(2)
