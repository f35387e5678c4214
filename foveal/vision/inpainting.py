"""Filling holes without a model. `vision.models.inpainting` has the diffusion inpainter."""

import cv2
import numpy as np

from foveal.vision.arrays import Mask, Pixels, require_rgb, require_same_size

METHODS = {"telea": cv2.INPAINT_TELEA, "navier-stokes": cv2.INPAINT_NS}
GREY = 128


def inpaint(image: Pixels, holes: Mask, *, method: str = "telea", radius: float = 3) -> Pixels:
    """A copy with the holes filled, by Telea 2004 or by Bertalmío, Bertozzi and Sapiro 2001. All holes gives grey.

    >>> image = np.full((9, 9, 3), 50, np.uint8)
    >>> image[4, 4] = 0
    >>> inpaint(image, image[..., 0] == 0, method="navier-stokes")[4, 4].tolist()
    [50, 50, 50]
    """
    require_rgb(image)
    require_same_size("mask", holes, image)
    if method not in METHODS:
        raise ValueError(f"There is no inpainting method {method!r}. Choose from {', '.join(METHODS)}.")
    holes = np.asarray(holes, bool)
    if not holes.any():
        return image.copy()
    # OpenCV reads some pixels under the mask, and beyond an image that is one pixel high or wide.
    blanked = np.pad(np.where(holes[..., None], np.uint8(GREY), image), ((1, 1), (1, 1), (0, 0)), mode="edge")
    filled = cv2.inpaint(blanked, np.pad(holes, 1, mode="edge").view(np.uint8), radius, METHODS[method])
    return np.ascontiguousarray(filled[1:-1, 1:-1])
