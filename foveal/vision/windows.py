"""The part of an image that a mask spans."""

import cv2
import numpy as np

from foveal.vision.arrays import Array

Window = tuple[slice, slice]


def window_of(mask: Array, margin: int = 0) -> Window:
    """The rows and columns of the box around what is not 0, widened as far as the image allows."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
    return slice(max(y - margin, 0), y + height + margin), slice(max(x - margin, 0), x + width + margin)
