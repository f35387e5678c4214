"""AVIF pictures without their 275-byte container, which the decoder can write again from the picture's size."""

import io
import struct

import numpy as np
import PIL.Image

from foveal.vision.arrays import Pixels

QUALITY, SPEED = 60, 6


def write_avif(pixels: Pixels, quality: int, *, speed: int = SPEED, full_chroma: bool = False, **tuning: str) -> bytes:
    # libaom's output depends on its threads, so their number follows from the picture and not from the machine.
    threads = min(1 + pixels.shape[0] * pixels.shape[1] // 2**20, 8)
    file, subsampling = io.BytesIO(), "4:4:4" if full_chroma else "4:2:0"
    PIL.Image.fromarray(pixels).save(
        file, "AVIF", quality=quality, speed=speed, subsampling=subsampling, max_threads=threads, advanced=tuning
    )
    return file.getvalue()


def bare(avif: bytes) -> bytes:
    """The AV1 data of a file from `write_avif`."""
    position = 0
    while avif[position + 4 : position + 8] != b"mdat":
        position += int.from_bytes(avif[position : position + 4])
    return avif[position + 8 :]


def read_bare(data: bytes, shape: tuple[int, ...]) -> Pixels:
    header = _header(shape, len(_header(shape, 0, 0)) + 8, len(data))
    return np.asarray(PIL.Image.open(io.BytesIO(header + _box(b"mdat", data)), formats=["AVIF"]).convert("RGB"))


def _header(shape: tuple[int, ...], offset: int, length: int) -> bytes:
    """One 8-bit item in full-range BT.601. The decoder takes the chroma format from the AV1 data, not from here."""
    plain = bytes(4)  # A box's version and flags.
    properties = (
        _box(b"ispe", plain, struct.pack(">II", shape[1], shape[0])),
        _box(b"pixi", plain, bytes([3, 8, 8, 8])),
        _box(b"av1C", bytes([0x81, 0x1F, 0x0C, 0])),
        _box(b"colr", b"nclx", struct.pack(">HHHB", 1, 13, 6, 0x80)),
    )
    associations = _box(b"ipma", plain, struct.pack(">IHB4B", 1, 1, 4, 1, 2, 0x83, 4))
    return _box(b"ftyp", b"avif", plain, b"avifmif1miaf") + _box(
        b"meta",
        plain,
        _box(b"hdlr", plain, plain, b"pict", bytes(13)),
        _box(b"pitm", plain, struct.pack(">H", 1)),
        _box(b"iloc", plain, struct.pack(">BBHHHHII", 0x44, 0, 1, 1, 0, 1, offset, length)),
        _box(b"iinf", plain, struct.pack(">H", 1), _box(b"infe", b"\2\0\0\0", struct.pack(">HH", 1, 0), b"av01\0")),
        _box(b"iprp", _box(b"ipco", *properties), associations),
    )


def _box(kind: bytes, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return (8 + len(content)).to_bytes(4) + kind + content
