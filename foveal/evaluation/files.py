"""A run's files: what was uploaded with its launch, and the artefacts of its results."""

import mimetypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404

from foveal.datasets.files import content_hash
from foveal.evaluation.models import Run
from foveal.platform.storage import delete_folder, files_under, read_file, unchanging_file_response, write_file

SHOWN_TYPES = ("image/png", "image/jpeg", "image/webp")


@contextmanager
def files_deleted_on_failure(run: Run) -> Iterator[None]:
    """For a launch, whose files are stored before the run's row is."""
    try:
        yield
    except BaseException:
        delete_folder(run.folder)
        raise


def store_upload(run: Run, parameter: str, file: "File[Any]") -> None:
    default_storage.save(f"{run.folder}/uploads/{parameter}", file)


def open_upload(run: Run, parameter: str) -> IO[bytes]:
    """The file's name as the user gave it is in `run.parameters`, and is empty where there is no file."""
    return default_storage.open(f"{run.folder}/uploads/{parameter}")


def copy_files(source: Run, run: Run) -> None:
    for part in ("uploads", "artefacts"):
        for name in files_under(f"{source.folder}/{part}"):
            write_file(run.folder + name.removeprefix(source.folder), read_file(name))


def store_artefact(run: Run, content: bytes, extension: str) -> str:
    """Returns a name to keep in a result's `detail`. Equal contents are stored once."""
    name = f"{content_hash(content)[:32]}.{extension}"
    if not default_storage.exists(path := _artefact_path(run, name)):
        write_file(path, content)
    return name


def read_artefact(run: Run, name: str) -> bytes:
    return read_file(_artefact_path(run, name))


def artefact_response(run: Run, name: str) -> FileResponse:
    content_type = mimetypes.guess_type(name)[0] or ""
    try:
        return unchanging_file_response(
            _artefact_path(run, name), content_type if content_type in SHOWN_TYPES else "application/octet-stream"
        )
    except FileNotFoundError as error:
        raise Http404 from error


def _artefact_path(run: Run, name: str) -> str:
    return f"{run.folder}/artefacts/{name}"
