"""The demo, at any size."""

import sqlite3
from contextlib import closing

BUILD_DEMO = "from foveal.demo.command import demo_project; demo_project()"
STRIDE = 100_000
# Columns that must differ between copies, or images would count as the same.
DISTINCT = {
    "datasets_image": ("path", "pixel_hash"),
    "clicks_participation": ("token", "person"),
}


def enlarge(site, times):
    """Repeat the images and participants of a SQLite installation, with every row that hangs on them."""
    _repeat_rows(site.home / "foveal.sqlite3", times)
    site.run("shell", "-c", "from tests.harness.enlarge import summarise_again; summarise_again()")


def summarise_again():
    from foveal.evaluation.boards import PrepareBoards
    from foveal.evaluation.kinds import find_kind
    from foveal.evaluation.models import Run
    from foveal.evaluation.stages import Summarise
    from foveal.platform.storage import delete_folder

    for run in (runs := [each for each in Run.objects.all() if each.summary]):
        delete_folder(f"{run.folder}/comparisons")
        (stage := Summarise(run, find_kind(run.kind))).save(stage.work())
    for run in runs:
        PrepareBoards(run).work()


def _repeat_rows(database, times):
    with closing(sqlite3.connect(database, 60)) as connection, connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        parents = {
            table: {row[3]: row[2] for row in connection.execute(f"PRAGMA foreign_key_list({table})")}
            for table in tables
        }
        copied = set(DISTINCT)
        while more := {table for table in tables if copied & set(parents[table].values())} - copied:
            copied |= more
        connection.execute("CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY)")
        connection.executemany("INSERT INTO copies VALUES (?)", [(n,) for n in range(1, times)])
        for table in copied:
            shifted = {"id", *(column for column, parent in parents[table].items() if parent in copied)}
            columns = [
                f'"{name}"'
                + f" + n * {STRIDE}" * (name in shifted)
                + " || '-' || n" * (name in DISTINCT.get(table, ()))
                for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")
            ]
            connection.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM copies CROSS JOIN {table}")
        connection.execute("UPDATE clicks_clicksource SET imported = imported * ?", [times])
