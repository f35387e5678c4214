"""The array types that every method takes, and the checks on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]


def require_rgb(image: Pixels) -> None:
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise ValueError(f"The image must be an H × W × 3 uint8 array, not {image.dtype} of shape {image.shape}.")


def require_same_size(name: str, field: Array, image: Array) -> None:
    if field.shape != image.shape[:2]:
        raise ValueError(f"The {name} has shape {field.shape}, but the image is {image.shape[:2]}.")
