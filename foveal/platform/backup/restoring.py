"""Filling a new installation from a backup, which may be older and from the other kind of database."""

import re
import zipfile
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files.base import File
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from tqdm import tqdm

from foveal.platform.backup.layout import FILES, read_manifest, table_entry
from foveal.platform.backup.rows import load_rows
from foveal.platform.backup.schema import Schema
from foveal.platform.bootstrap import prepare_database
from foveal.platform.deletion import shrink_on_deletion
from foveal.platform.errors import FovealError
from foveal.platform.storage import PROJECTS, files_under, storage

STORED_NAME = re.compile(rf"{PROJECTS}/\d+(/\w[\w.-]*)+")
FILES_AT_ONCE = 8


def restore_backup(path: Path) -> dict[str, Any]:
    """Returns the manifest. If anything fails, the installation is left as it was."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = read_manifest(archive)
            _restore(archive, manifest)
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, IntegrityError) as error:
        raise FovealError(f"{path} is damaged, or is not a backup: {error}.") from error
    prepare_database()
    return manifest


def _restore(archive: zipfile.ZipFile, manifest: Mapping[str, Any]) -> None:
    schema, names = Schema(manifest["migrations"]), _file_names(archive, manifest)
    _require_unused(present := Schema.of_database())
    found = set(files_under(PROJECTS))
    if others := found - names:
        raise FovealError(f"The storage holds another installation's files, such as {min(others)}. Use an empty one.")
    shrink_on_deletion()
    try:
        with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
            list(tqdm(pool.map(partial(_restore_file, archive), sorted(names)), "Files", len(names), disable=None))
        # SQLite changes its schema in a transaction only if its checks were turned off before.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _require_unused(present)
            present.drop()
            schema.create()
            _restore_tables(archive, manifest["tables"], schema)
    except BaseException:
        storage.delete_all(list(names.intersection(files_under(PROJECTS)) - found))
        raise


def _file_names(archive: zipfile.ZipFile, manifest: Mapping[str, Any]) -> set[str]:
    entries = (entry for entry in archive.infolist() if entry.filename.startswith(FILES) and not entry.is_dir())
    names = {entry.filename.removeprefix(FILES) for entry in entries}
    if strange := [name for name in names if not STORED_NAME.fullmatch(name)]:
        raise ValueError(f"{strange[0]} is not among a project's files")
    if len(names) != manifest["files"]:
        raise ValueError(f"it has {len(names):,} files and should have {manifest['files']:,}")
    return names


def _require_unused(schema: Schema) -> None:
    """Any command creates one account and one empty project, so those do not count."""
    for table, model in schema.tables.items():
        in_project = model._meta.app_label != "platform" and any(each.name == "project" for each in model._meta.fields)
        allowed = 0 if in_project else 1 if table in ("platform_user", "platform_project") else None
        if allowed is not None and model._base_manager.count() > allowed:
            raise FovealError(
                "This installation already holds data, which a restore never replaces. "
                "Restore into a new FOVEAL_HOME or an empty database."
            )


def _restore_file(archive: zipfile.ZipFile, name: str) -> None:
    with archive.open(FILES + name) as entry:
        file = File(entry)
        file.size = archive.getinfo(FILES + name).file_size
        storage.save(name, file)


def _restore_tables(archive: zipfile.ZipFile, tables: Mapping[str, Any], schema: Schema) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # Migrations make some immediate.
        for table, about in tqdm(tables.items(), "Tables", disable=None):
            model = schema.tables[table]
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")  # A migration may have added rows.
            try:
                with archive.open(table_entry(table)) as lines:
                    load_rows(model, about["columns"], lines)
            except DataError as error:
                raise FovealError(f"This database cannot hold a value in the table {table}: {error}") from error
            if model._base_manager.count() != about["rows"]:
                raise ValueError(f"the table {table} should have {about['rows']:,} rows")
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(schema.tables.values())):
            cursor.execute(statement)
