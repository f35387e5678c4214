"""Saliency maps and rank maps, from pictures."""

import cv2
import numpy as np
from PIL import Image

from foveal.datasets.reading.images import open_upright
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array
from foveal.vision.ordering import rank_levels

GREY_TOLERANCE = 8  # Between the channels of a grey picture that a lossy format holds in colour.
MAX_RANK_LEVELS = 32


def decode_map(content: bytes) -> Array:
    """8 bits as they are, with transparent as 0. 16 bits and floats are scaled to a maximum of 255."""
    picture = open_upright(content)
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture, np.float32)
        if not np.isfinite(values).all():
            raise FovealError("The map holds values that are not numbers.")
        values = values - min(values.min(), 0)
        return np.asarray(values * (255 / (values.max() or 1)))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture.convert("RGBA"))
    if picture.mode != "L":
        red, green, blue = cv2.split(np.asarray(picture.convert("RGB")))
        if max(cv2.absdiff(red, green).max(), cv2.absdiff(green, blue).max()) > GREY_TOLERANCE:
            raise FovealError("The map is in colour. Save it as grey levels, with the most salient brightest.")
    return np.asarray(picture.convert("L"))


def decode_rank_map(content: bytes) -> Array:
    ranks = cv2.convertScaleAbs(decode_map(content))
    if (count := len(rank_levels(ranks))) > MAX_RANK_LEVELS:
        raise FovealError(f"The map has {count} grey levels, but a rank map has one per object. Save it as PNG.")
    return ranks
