"""Foveal's bitstream, and the two schemes that fill it. docs/reconstruction.md gives the format."""

from foveal.vision.codec.container import BitstreamError
from foveal.vision.codec.layered import encode_layered
from foveal.vision.codec.patchwork import PatchEncoder, encode_patches
from foveal.vision.codec.receiver import Received, decode, receive

__all__ = [
    "BitstreamError",
    "PatchEncoder",
    "Received",
    "decode",
    "encode_layered",
    "encode_patches",
    "receive",
]
