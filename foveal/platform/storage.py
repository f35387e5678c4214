"""Files, always through Django's storage API."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage
from django.http import FileResponse


class AtomicFileStorage(FileSystemStorage):
    """A file appears whole or not at all, so a crash cannot leave half of one under a content hash."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: "File[Any]") -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f"{uuid4().hex}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        return name


def read_file(name: str) -> bytes:
    with default_storage.open(name) as file:
        return bytes(file.read())


def write_file(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def files_under(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in files)
        for name in folders:
            yield from files_under(f"{folder}/{name}")


def delete_folder(folder: str) -> None:
    for name in list(files_under(folder)):
        default_storage.delete(name)


def unchanging_file_response(name: str, content_type: str) -> FileResponse:
    headers = {"Cache-Control": "private, max-age=86400, immutable"}
    return FileResponse(default_storage.open(name), content_type=content_type, headers=headers)
