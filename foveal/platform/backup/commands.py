"""These load Django themselves, since neither may migrate the database before it starts."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from django.db import OperationalError

from foveal.platform.bootstrap import load_django
from foveal.platform.errors import FovealError

load_django()

from foveal.platform.backup.restoring import restore_backup  # noqa: E402
from foveal.platform.backup.writing import write_backup  # noqa: E402
from foveal.platform.cli import json_option  # noqa: E402


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write every project, account and file to FILE, as they were at one moment. The site can keep running."""
    _report(write_backup, file, "Backed up", as_json)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Fill a new installation, on either database, from the backup in FILE."""
    _report(restore_backup, file, "Restored", as_json)


def _report(action: Callable[[Path], dict[str, Any]], file: Path, verb: str, as_json: bool) -> None:
    try:
        manifest = action(file)
    except (OSError, OperationalError) as error:
        raise FovealError(f"Nothing was {verb.lower()}: {error}") from error
    rows, files = sum(table["rows"] for table in manifest["tables"].values()), manifest["files"]
    summary = {"file": str(file), "made_at": manifest["made_at"], "rows": rows, "files": files}
    click.echo(json.dumps(summary) if as_json else f"{verb} {rows:,} rows and {files:,} files.")
