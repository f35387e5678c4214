"""Where things are in a backup's ZIP."""

import json
import zipfile
from typing import Any

from foveal.platform.errors import FovealError

FORMAT_VERSION = 1
MANIFEST = "foveal-backup.json"
FILES = "files/"


def table_entry(table: str) -> str:
    return f"tables/{table}.jsonl"


def read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    if MANIFEST not in archive.namelist():
        raise FovealError(f"{archive.filename} is not a backup. If it holds a dataset, use foveal import.")
    manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT_VERSION:
        raise FovealError(f"This backup was made by a newer Foveal ({manifest['foveal']}). Upgrade this one first.")
    return manifest
