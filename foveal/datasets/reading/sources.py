"""A folder, a ZIP or a set of uploads, seen as one list of named files."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO

from foveal.platform.errors import FovealError

Opener = Callable[[], IO[bytes]]

MAX_FILE_BYTES = 2**30
MAX_ENTRIES = 1_000_000


class Source(ExitStack):
    """Names are relative and use `/`. Nothing is ever unpacked to disk, so no name can escape a folder."""

    def __init__(self) -> None:
        super().__init__()
        self._openers: dict[str, Opener] = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._openers)

    def __contains__(self, name: str) -> bool:
        return name in self._openers

    def detach(self) -> "Source":
        """The same files, which leaving this source's `with` block no longer closes."""
        source = self.pop_all()
        source._openers = self._openers
        return source

    def read(self, name: str) -> bytes:
        try:
            with self._openers[name]() as file:
                if isinstance(file, zipfile.ZipExtFile):
                    return file.read(MAX_FILE_BYTES)
                _require_size(name, file.seek(0, os.SEEK_END))
                file.seek(0)
                return file.read()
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
            self._add((f"{inside}/{name}", partial(_open, folder, name)) for name in names)

    def add_file(self, name: str, opener: Opener) -> None:
        if not name.lower().endswith(".zip"):
            self._add([(name, opener)])
            return
        try:
            archive = zipfile.ZipFile(self.enter_context(opener()))
        except (zipfile.BadZipFile, OSError) as error:
            raise FovealError(f"{name} is not a ZIP file, or is damaged: {error}.") from error
        entries = [
            (cleaned, partial(_open_entry, archive, entry))
            for entry in archive.infolist()
            if not entry.filename.endswith(("/", "\\")) and (cleaned := _clean(_entry_name(entry)))
        ]
        if not entries:
            raise FovealError(f"{name} is an empty ZIP: it holds no files.")
        # Zipping a folder wraps its files in it. Without the wrapper, both give the same paths.
        wrapped = len({name.partition("/")[0] for name, _ in entries}) == 1 and all("/" in name for name, _ in entries)
        self._add((name.partition("/")[2] if wrapped else name, opener) for name, opener in entries)

    def _add(self, files: Iterable[tuple[str, Opener]]) -> None:
        for raw_name, opener in files:
            if name := _clean(raw_name):
                if name in self._openers:
                    raise FovealError(f"Two of the files are called {name}. Rename one, or import them apart.")
                if len(self._openers) == MAX_ENTRIES:
                    raise FovealError(f"An import can hold at most {MAX_ENTRIES:,} files.")
                self._openers[name] = opener


def _open(folder: str, name: str) -> IO[bytes]:
    if not (path := Path(folder, name)).is_file():
        raise OSError("it is a broken link, or no ordinary file")
    return path.open("rb")


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    _require_size(entry.filename, entry.file_size)
    return archive.open(entry)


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
    parts = [part for part in text.split("/") if part.strip("/.")]
    is_clutter = any(part.startswith(".") or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in parts)
    return "" if is_clutter else "/".join(parts)
