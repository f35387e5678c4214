"""Files, always through Django's storage API."""

import os
import time
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast
from uuid import uuid4

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.http import FileResponse

from foveal.platform.backup.lock import backup_is_running

PROJECTS = "projects"
# A backup copies the files of a moment that has passed, so files that are deleted while it runs wait here.
HELD = "held"
PARTIAL = "partial"
ABANDONED_AFTER_SECONDS = 86_400


class BulkStorage(Storage):
    """What Django's storage API lacks for many files at once."""

    @abstractmethod
    def sizes(self, folder: str) -> Iterator[tuple[str, int]]:
        """The name and size of every file in the folder or below it."""

    @abstractmethod
    def delete_all(self, names: Sequence[str]) -> None: ...

    @abstractmethod
    def move(self, name: str, new_name: str) -> None: ...


class AtomicFileStorage(FileSystemStorage, BulkStorage):
    """A file appears whole or not at all, so a crash cannot leave half of one under a content hash."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: "File[Any]") -> str:
        partial = self._prepared(f"{PARTIAL}/{uuid4().hex}")
        try:
            with partial.open("wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self._prepared(name))
        finally:
            partial.unlink(missing_ok=True)
        return name

    def move(self, name: str, new_name: str) -> None:
        Path(self.path(name)).replace(self._prepared(new_name))

    def _prepared(self, name: str) -> Path:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def sizes(self, folder: str) -> Iterator[tuple[str, int]]:
        with suppress(FileNotFoundError), os.scandir(self.path(folder)) as entries:
            for entry in entries:
                if entry.is_dir():
                    yield from self.sizes(f"{folder}/{entry.name}")
                else:
                    with suppress(FileNotFoundError):
                        yield f"{folder}/{entry.name}", entry.stat().st_size

    def delete_all(self, names: Sequence[str]) -> None:
        for name in names:
            self.delete(name)
        for name, _ in self.sizes(PARTIAL):
            with suppress(FileNotFoundError):
                if time.time() - self.get_modified_time(name).timestamp() > ABANDONED_AFTER_SECONDS:
                    self.delete(name)


storage = cast(BulkStorage, default_storage)


def read_file(name: str) -> bytes:
    with storage.open(name) as file:
        return bytes(file.read())


def write_file(name: str, content: bytes) -> None:
    storage.save(name, ContentFile(content))


def files_under(folder: str) -> Iterator[str]:
    return (name for name, _ in storage.sizes(folder))


def delete_folder(folder: str) -> None:
    delete_files(files_under(folder))


def delete_files(names: Iterable[str]) -> None:
    """Call this once the rows that name the files are gone for good."""
    if not (names := list(names)):
        return
    if backup_is_running():
        for name in names:
            with suppress(FileNotFoundError):
                storage.move(name, f"{HELD}/{name}")
    else:
        storage.delete_all(names)
    release_held_files()


def release_held_files() -> None:
    # Listing comes first, so that nothing is listed which a backup that starts just now would need.
    if (held := list(files_under(HELD))) and not backup_is_running():
        storage.delete_all(held)


def unchanging_file_response(name: str, content_type: str) -> FileResponse:
    headers = {"Cache-Control": "private, max-age=86400, immutable"}
    return FileResponse(storage.open(name), content_type=content_type, headers=headers)
