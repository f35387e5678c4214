"""Opening a ZIP, or a workbook, that may be made to exhaust memory."""

import os
import zipfile
from typing import IO, Any, cast

from foveal.platform.errors import FovealError

MAX_ENTRIES = 500_000
MAX_INDEX_BYTES = 2**27
MAX_EXPANSION = 100
# A few masks can shrink a thousandfold, so a small ZIP is not judged by its ratio.
ANY_EXPANSION_BYTES = 2**28
INDEX_ENTRY = b"PK\x01\x02"


def open_zip(name: str, file: IO[bytes]) -> zipfile.ZipFile:
    size = file.seek(0, os.SEEK_END)
    try:
        archive = zipfile.ZipFile(cast(IO[bytes], _CountedIndex(name, file)))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise FovealError(f"{name} is not a ZIP file, or is damaged: {error}.") from error
    archive.fp = file
    if sum(entry.file_size for entry in archive.infolist()) > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * size):
        raise FovealError(f"{name} unpacks to more than the limit of {MAX_EXPANSION} times its size.")
    return archive


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """An entry may understate its size. Python stops at the stated one only if asked to, and only for Deflate."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise OSError("its ZIP is not compressed with Deflate. Zip it again with the standard method")
    with archive.open(entry) as file:
        return file.read(entry.file_size)


class _CountedIndex:
    """ZipFile reads the index in one piece and makes an object of every entry, whatever number the ZIP states."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._name, self._file = name, file

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._file, attribute)

    def read(self, size: int = -1) -> bytes:
        if size > MAX_INDEX_BYTES or (content := self._file.read(size)).count(INDEX_ENTRY) > MAX_ENTRIES:
            raise FovealError(f"{self._name} holds more than the limit of {MAX_ENTRIES:,} files.")
        return content
