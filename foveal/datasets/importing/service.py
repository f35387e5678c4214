"""Starting, confirming and discarding imports."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from foveal.datasets.importing.stages import clear_away
from foveal.datasets.models import Import
from foveal.datasets.reading.clicks import parse_space
from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.platform.projects import lock_project
from foveal.platform.storage import delete_folder
from foveal.workers.foreground import run_in_foreground
from foveal.workers.jobs import start_job
from foveal.workers.models import Job


def import_uploads(
    *,
    project: Project,
    name: str,
    files: Sequence["File[Any]"],
    options: Mapping[str, Any] | None = None,
    paths: Sequence[str] = (),
    review: bool = True,
) -> Import:
    """Hand uploaded files to the workers. With `review`, nothing is stored until `confirm_import`.

    An upload loses its folders on the way, so `paths` may give each file's name with them.
    """
    names = list(paths) or [file.name or "" for file in files]
    if len(names) != len(files):
        raise FovealError(f"There are {len(files)} files, but {len(names)} paths.")
    pending = _create(project, name, uploads=names, options=options or {}, confirmed=not review)
    try:
        for index, file in enumerate(files):
            default_storage.save(f"{pending.folder}/{index}", file)
    except OSError as error:
        folder = pending.folder
        pending.delete()
        with suppress(OSError):
            delete_folder(folder)
        raise FovealError(f"The upload could not be stored: {error.strerror or error}.") from error
    _start(pending)
    return pending


def import_path(
    *, project: Project, name: str, path: Path, options: Mapping[str, Any] | None = None, quiet: bool = False
) -> Import:
    """Import from this machine's disk, in this process, since workers may not see that disk."""
    if not path.exists():
        raise FovealError(f"{path} does not exist.")
    pending = _create(project, name, local_path=str(path.absolute()), options=options or {}, confirmed=True)
    run_in_foreground(lambda queue: _start(pending, queue), quiet=quiet)
    pending.refresh_from_db()
    return pending


@transaction.atomic
def confirm_import(pending: Import) -> None:
    _require_review(pending)
    pending.confirmed, pending.summary = True, None
    _start(pending)


@transaction.atomic
def discard_import(pending: Import) -> None:
    _require_review(pending)
    clear_away(pending)
    Job.objects.filter(kind="import", subject_id=pending.pk).delete()


def _require_review(pending: Import) -> None:
    lock_project(pending.project)
    if not Import.objects.filter(pk=pending.pk, confirmed=False, summary__isnull=False).exists():
        raise FovealError("This import is not waiting for review.")


def _create(project: Project, name: str, **fields: Any) -> Import:
    if not 0 < len(name.strip()) <= 100:
        raise FovealError("A dataset's name needs 1 to 100 characters.")
    parse_space(fields["options"].get("space", ""))
    return Import.objects.create(project=project, name=name.strip(), **fields)


@transaction.atomic
def _start(pending: Import, private_queue: str = "") -> Job:
    lock_project(pending.project)
    pending.save()
    earlier = Job.objects.filter(pk=pending.job_id or 0)
    pending.job = start_job(
        project=pending.project,
        kind="import",
        title=f"Import into {pending.name}",
        subject_id=pending.pk,
        private_queue=private_queue,
    )
    pending.save(update_fields=["job"])
    earlier.delete()
    return pending.job
