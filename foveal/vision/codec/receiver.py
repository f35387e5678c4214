"""The receiving end, which sees only the bytes."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np

from foveal.vision.arrays import Mask, Pixels
from foveal.vision.codec.container import BitstreamError, Scheme, unpack
from foveal.vision.codec.layered import decode_layers
from foveal.vision.codec.patchwork import recompose
from foveal.vision.inpainting import inpaint


@dataclass(frozen=True)
class Received:
    pixels: Pixels
    holes: Mask
    """The pixels that were not sent, which an inpainter must fill."""
    caption: str = ""


def receive(content: bytes) -> Received:
    frame = unpack(content)
    try:
        if frame.scheme == Scheme.PATCHES:
            return Received(*recompose(frame))
        return Received(decode_layers(frame)[0], np.zeros(frame.shape, bool))
    except (ValueError, OSError, RuntimeError, SyntaxError, struct.error, zlib.error) as error:
        raise BitstreamError(f"The file is damaged: its sections do not make an image ({error}).") from error


def decode(content: bytes, *, method: str = "telea") -> Pixels:
    """The image in a bitstream of either scheme. Any holes are filled by `vision.inpaint`.

    >>> from foveal.vision.codec import encode_layered
    >>> decode(encode_layered(np.full((20, 30, 3), 200, np.uint8), np.ones((20, 30), bool))).shape
    (20, 30, 3)
    """
    received = receive(content)
    return inpaint(received.pixels, received.holes, method=method)
