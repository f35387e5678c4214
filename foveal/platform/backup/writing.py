"""Making a backup: all rows as they were at one moment, with every file that they name."""

import json
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from django.db import connection, transaction
from django.utils import timezone
from tqdm import tqdm

from foveal import __version__
from foveal.platform.backup.layout import FILES, FORMAT_VERSION, MANIFEST, table_entry
from foveal.platform.backup.lock import backup_running
from foveal.platform.backup.rows import dump_rows, fields_of
from foveal.platform.backup.schema import Schema
from foveal.platform.errors import FovealError
from foveal.platform.storage import HELD, PROJECTS, files_under, release_held_files, storage

# Sessions are credentials, and are void without the secret key, which a backup does not hold.
LEFT_OUT = {"django_session"}


def write_backup(path: Path) -> dict[str, Any]:
    """Returns the manifest. The database is not migrated, so a backup can come before an upgrade."""
    _require_replaceable(path)
    release_held_files()
    try:
        with backup_running(), _replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            with _snapshot():
                manifest = {"format": FORMAT_VERSION, "foveal": __version__, "made_at": timezone.now().isoformat()}
                schema = Schema.of_database()
                if not schema.migrations:
                    raise FovealError("There is nothing to back up. Check FOVEAL_HOME and DATABASE_URL.")
                names = _stored_files(schema)
                contents: dict[str, Any] = {"migrations": schema.migrations, "tables": _write_tables(archive, schema)}
            contents["files"] = sum(_write_file(archive, name) for name in tqdm(names, "Files", disable=None))
            archive.writestr(MANIFEST, json.dumps(manifest | contents))
    finally:
        release_held_files()
    return manifest | contents


def _require_replaceable(path: Path) -> None:
    if path.exists():
        with suppress(zipfile.BadZipFile, IsADirectoryError), zipfile.ZipFile(path) as archive:
            if MANIFEST in archive.namelist():
                return
        raise FovealError(f"{path} exists and is not a backup, so it is not replaced. Give another name.")


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the path once it is whole."""
    file = NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", suffix=".partial", delete=False)  # noqa: SIM115
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
    finally:
        Path(file.name).unlink(missing_ok=True)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Reads see one moment, and keep no writer waiting."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _stored_files(schema: Schema) -> list[str]:
    """Files are written before the rows that name them, so a list made after the snapshot began has them all."""
    projects = {str(pk) for pk in schema.tables["platform_project"]._base_manager.values_list("pk", flat=True)}
    names = {*files_under(PROJECTS), *(name.removeprefix(f"{HELD}/") for name in files_under(HELD))}
    return sorted(name for name in names if name.split("/")[1] in projects)


def _write_tables(archive: zipfile.ZipFile, schema: Schema) -> dict[str, Any]:
    tables = {}
    archive.compression, archive.compresslevel = zipfile.ZIP_DEFLATED, 1
    for table in tqdm(sorted(schema.tables.keys() - LEFT_OUT), "Tables", disable=None):
        model = schema.tables[table]
        with archive.open(table_entry(table), "w", force_zip64=True) as entry:
            entry.writelines(dump_rows(model))
        tables[table] = {"columns": list(fields_of(model)), "rows": model._base_manager.count()}
    archive.compression = zipfile.ZIP_STORED  # Pictures are compressed already.
    return tables


def _write_file(archive: zipfile.ZipFile, name: str) -> bool:
    """A file that is in neither place was deleted before the snapshot, so no row names it."""
    for place in (name, f"{HELD}/{name}"):
        try:
            file = storage.open(place)
        except FileNotFoundError:
            continue
        with file, archive.open(FILES + name, "w", force_zip64=True) as entry:
            shutil.copyfileobj(file, entry, 2**22)
        return True
    return False
