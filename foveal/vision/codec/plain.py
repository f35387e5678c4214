"""Ordinary codecs at a given size, to compare with."""

import io
from functools import cache

import numpy as np
import PIL.Image

from foveal.vision.arrays import Pixels, require_rgb
from foveal.vision.codec.av1 import SPEED, write_avif
from foveal.vision.codec.search import last_fitting

CODECS = ("jpeg", "webp", "avif")
FIRST_GUESS = {"jpeg": 12, "webp": 12, "avif": 34}


def encode_plain(image: Pixels, codec: str, max_bytes: int, *, speed: int = SPEED) -> bytes:
    """An ordinary file at the best quality that fits, or at the lowest quality if none does."""
    require_rgb(image)

    @cache
    def encode(quality: int) -> bytes:
        if codec == "avif":
            return write_avif(image, quality, speed=speed)
        file = io.BytesIO()
        PIL.Image.fromarray(image).save(file, codec, quality=quality, optimize=True)
        return file.getvalue()

    return encode(last_fitting(encode, max_bytes, 0, 100, FIRST_GUESS[codec]))


def decode_plain(content: bytes) -> Pixels:
    return np.asarray(PIL.Image.open(io.BytesIO(content), formats=[codec.upper() for codec in CODECS]).convert("RGB"))
