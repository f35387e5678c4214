"""A folder, a ZIP or a set of uploads, seen as one list of named files."""

import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO

from foveal.datasets.reading.archives import MAX_ENTRIES, open_zip, read_entry
from foveal.platform.errors import FovealError

Opener = Callable[[], IO[bytes]]
Reader = Callable[[], bytes]

MAX_FILE_BYTES = 2**30


class Source(ExitStack):
    """Names are relative and use `/`. Nothing is ever unpacked to disk, so no name can escape a folder."""

    def __init__(self) -> None:
        super().__init__()
        self._readers: dict[str, Reader] = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._readers)

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def detach(self) -> "Source":
        """The same files, which leaving this source's `with` block no longer closes."""
        source = self.pop_all()
        source._readers = self._readers
        return source

    def read(self, name: str) -> bytes:
        try:
            return self._readers[name]()
        except KeyError as error:
            raise FovealError(f"{name} is missing.") from error
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise FovealError(f"{name} cannot be read: {error}.") from error

    def add_path(self, path: Path) -> None:
        if not path.is_dir():
            self.add_file(path.name, lambda: path.open("rb"))
            return
        seen = set()
        for folder, folders, names in os.walk(path, followlinks=True):
            # A link may lead back to a folder above it.
            if (real := os.path.realpath(folder)) in seen:
                folders.clear()
                continue
            seen.add(real)
            inside = Path(folder).relative_to(path)
            self._add((f"{inside}/{name}", partial(_read_file, name, partial(_open, folder, name))) for name in names)

    def add_file(self, name: str, opener: Opener) -> None:
        if not name.lower().endswith(".zip"):
            self._add([(name, partial(_read_file, name, opener))])
            return
        try:
            archive = open_zip(name, self.enter_context(opener()))
        except OSError as error:
            raise FovealError(f"{name} cannot be read: {error}.") from error
        entries = [
            (cleaned, partial(_read_entry, archive, entry))
            for entry in archive.infolist()
            if not entry.filename.endswith(("/", "\\")) and (cleaned := _clean(_entry_name(entry)))
        ]
        if not entries:
            raise FovealError(f"{name} is an empty ZIP: it holds no files.")
        # Zipping a folder wraps its files in it. Without the wrapper, both give the same paths.
        wrapped = len({name.partition("/")[0] for name, _ in entries}) == 1 and all("/" in name for name, _ in entries)
        self._add((name.partition("/")[2] if wrapped else name, reader) for name, reader in entries)

    def _add(self, files: Iterable[tuple[str, Reader]]) -> None:
        for raw_name, reader in files:
            if name := _clean(raw_name):
                if name in self._readers:
                    raise FovealError(f"Two of the files are called {name}. Rename one, or import them apart.")
                if len(self._readers) == MAX_ENTRIES:
                    raise FovealError(f"An import can hold at most {MAX_ENTRIES:,} files.")
                self._readers[name] = reader


def _open(folder: str, name: str) -> IO[bytes]:
    if not (path := Path(folder, name)).is_file():
        raise OSError("it is a broken link, or no ordinary file")
    return path.open("rb")


def _read_file(name: str, opener: Opener) -> bytes:
    with opener() as file:
        _require_size(name, file.seek(0, os.SEEK_END))
        file.seek(0)
        return file.read()


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    _require_size(entry.filename, entry.file_size)
    return read_entry(archive, entry)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so."""
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename


def _require_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise FovealError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 2**30} GB per file.")


def _clean(name: str) -> str:
    """The name in one spelling, or nothing for the clutter that operating systems add."""
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode()).replace("\\", "/")
    parts = [part for part in re.sub("^[A-Za-z]:/", "", text).split("/") if part.strip("/.")]
    is_clutter = any(part.startswith(".") or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in parts)
    return "" if is_clutter else "/".join(parts)
