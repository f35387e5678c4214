"""The frame around every bitstream: a header, sections of bytes and a checksum."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from foveal.vision.arrays import Mask

MAGIC, VERSION = b"FVL", 1
HEADER = struct.Struct(">3sBBHHI")  # Magic, version, scheme, width, height, and the whole file's length.
LENGTH = CHECKSUM = struct.Struct(">I")
MAX_SIDE, MAX_PIXELS = 16_384, 120_000_000
RAW_DEFLATE = -15


class BitstreamError(ValueError):
    """An image cannot be encoded as asked, or bytes cannot be decoded. The message says why."""


class Scheme(IntEnum):
    PATCHES = 1
    LAYERED = 2


@dataclass(frozen=True)
class Frame:
    scheme: Scheme
    shape: tuple[int, int]
    sections: Sequence[bytes]

    def __bytes__(self) -> bytes:
        body = b"".join(LENGTH.pack(len(section)) + section for section in self.sections)
        length = HEADER.size + len(body) + CHECKSUM.size
        content = HEADER.pack(MAGIC, VERSION, self.scheme, self.shape[1], self.shape[0], length) + body
        return content + CHECKSUM.pack(zlib.crc32(content))


def require_encodable(shape: tuple[int, ...]) -> None:
    if not 0 < min(shape[:2]) <= max(shape[:2]) <= MAX_SIDE or shape[0] * shape[1] > MAX_PIXELS:
        raise BitstreamError(
            f"A bitstream holds at most {MAX_SIDE:,} pixels a side and {MAX_PIXELS // 10**6} megapixels, "
            f"not {shape[1]:,} × {shape[0]:,}."
        )


def require_within(content: bytes, max_bytes: int | None) -> bytes:
    if max_bytes is not None and len(content) > max_bytes:
        raise BitstreamError(f"This image and region need at least {len(content):,} bytes, not {max_bytes:,}.")
    return content


def unpack(content: bytes) -> Frame:
    if not content or not MAGIC.startswith(content[: len(MAGIC)]):
        raise BitstreamError("The file is not a Foveal bitstream." if content else "The file is empty.")
    if len(content) < HEADER.size + CHECKSUM.size:
        raise BitstreamError(f"The file is truncated: it has only {len(content)} bytes.")
    _, version, scheme, width, height, length = HEADER.unpack_from(content)
    end = len(content) - CHECKSUM.size
    if CHECKSUM.pack(zlib.crc32(content[:end])) != content[end:]:
        if len(content) < length:
            raise BitstreamError(f"The file is truncated or damaged: it has {len(content):,} of {length:,} bytes.")
        raise BitstreamError("The file is damaged: its checksum does not match.")
    if version != VERSION or scheme not in tuple(Scheme):
        raise BitstreamError(f"The file needs a later Foveal: it has format version {version} and scheme {scheme}.")
    require_encodable((height, width))
    sections, position = [], HEADER.size
    while position < end:
        start = position + LENGTH.size
        position = start + LENGTH.unpack_from(content, position)[0]
        sections.append(content[start:position])
    if position != end:
        raise BitstreamError("The file is damaged: a section runs past its end.")
    return Frame(Scheme(scheme), (height, width), sections)


def pack_mask(mask: Mask) -> bytes:
    """Lossless. Only where a row differs from the one above is there anything to compress."""
    changes = np.packbits(mask, axis=1)
    changes[1:] ^= changes[:-1].copy()
    return zlib.compress(changes.tobytes(), 9, RAW_DEFLATE)


def unpack_mask(section: bytes, shape: tuple[int, int]) -> Mask:
    stride = -(-shape[1] // 8)
    rows = zlib.decompressobj(RAW_DEFLATE).decompress(section, shape[0] * stride + 1)
    changes = np.frombuffer(rows, np.uint8).reshape(shape[0], stride)
    return np.unpackbits(np.bitwise_xor.accumulate(changes), axis=1, count=shape[1]).view(bool)
