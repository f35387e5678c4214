"""Depth maps come in two conventions, told apart by their type."""

import numpy as np

from foveal.vision.arrays import Array, Mask


def nearness(depth: Array) -> tuple[Array, Mask]:
    """Values that grow towards the camera, and which of them are valid.

    A `uint8` map is a picture of depth: near is bright and every pixel is valid. Any other type holds
    distances: near is small, and 0 or a value that is not finite is a hole.
    """
    if depth.dtype == np.uint8:
        return depth, np.ones(depth.shape, bool)
    return -depth.astype(np.float32), np.isfinite(depth) & (depth > 0)
