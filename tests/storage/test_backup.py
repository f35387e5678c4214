import json
import math
import sqlite3
import stat
import sys
from contextlib import closing

import pytest
import requests

from foveal.platform.backup.layout import MANIFEST
from foveal.platform.backup.restoring import restore_backup
from foveal.platform.backup.writing import write_backup
from foveal.platform.errors import FovealError
from foveal.platform.models import User
from tests.datasets.samples import unzipped
from tests.harness.deployment import Deployment
from tests.samples import cots_files, photos, write_files, zipped
from tests.storage.contents import contents_of
from tests.storage.make_release import RELEASES
from tests.storage.pages import delete_on_its_page

ODD_TEXT = 'Zoë 👩‍🔬 \\N "x"\ty\n%s'


def raw_tables(site):
    """Every row, read without Foveal's code."""
    with closing(sqlite3.connect(site.home / "foveal.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        names = [row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            name: [{key: parsed(row[key]) for key in row.keys()} for row in rows]  # noqa: SIM118
            for name in set(names) - {"sqlite_sequence", "django_migrations", "django_session"}
            for rows in [database.execute(f"SELECT * FROM {name} ORDER BY 1")]
        }


def parsed(cell):
    """PostgreSQL respells JSON."""
    return json.loads(cell) if isinstance(cell, str) and cell[:1] + cell[-1:] in ("{}", "[]") else cell


def stored_files(site):
    return {path for path in (site.home / "files").rglob("*") if path.is_file()}


def other_site(tmp_path, name, **variables):
    (tmp_path / name).mkdir()
    return Deployment(tmp_path / name, **variables)


def test_a_laptops_data_moves_to_postgresql_and_s3_and_back_unchanged(embedded, services, bucket, tmp_path):
    laptop = embedded
    laptop.run("restore", max(RELEASES.glob("*.zip")))
    laptop.run("import", write_files(tmp_path / "cots", cots_files()), "--name", "cots")
    token = laptop.run("token").stdout.strip()
    with closing(sqlite3.connect(laptop.home / "foveal.sqlite3")) as database, database:
        database.execute("UPDATE clicks_click SET participant = ?, time_ms = ? WHERE id = 1", [ODD_TEXT, math.inf])
        database.execute("UPDATE evaluation_runimage SET truth = CASE id WHEN 1 THEN 'null' END WHERE id < 3")
    made = laptop.json("backup", tmp_path / "laptop.zip")
    assert stat.S_IMODE((tmp_path / "laptop.zip").stat().st_mode) == 0o600
    assert made["files"] == len(stored_files(laptop)) > 20

    with other_site(tmp_path, "server", DATABASE_URL=services[0].new_database(), **bucket.new_folder()[1]) as server:
        assert server.json("restore", tmp_path / "laptop.zip") == made
        server.run("backup", tmp_path / "server.zip")
        assert not stored_files(server)
        server.serve("--no-workers")
        projects = requests.get(f"{server.url}/api/projects", headers={"Authorization": f"Bearer {token}"}, timeout=60)
        assert {project["slug"] for project in projects.json()["results"]} == {"default", "demo"}
        assert server.json("import", write_files(tmp_path / "more", photos(1)), "--name", "more")["images"] == 1

    back = other_site(tmp_path, "back", DATABASE_URL="")
    back.run("restore", tmp_path / "server.zip")
    assert raw_tables(back) == raw_tables(laptop)
    assert {(path.name, path.read_bytes()) for path in stored_files(back)} == {
        (path.name, path.read_bytes()) for path in stored_files(laptop)
    }


def test_a_backup_holds_one_moment_while_the_site_deletes_and_imports(deployment, tmp_path):
    deployment.run("import", write_files(tmp_path / "cots", cots_files()), "--name", "cots")
    before, files = contents_of(deployment), stored_files(deployment)
    deployment.serve()
    with Deployment(tmp_path, (sys.executable, "-m", "tests.storage.paused_backup"), **deployment.environment) as slow:
        slow.processes = deployment.processes  # So that their logs are numbered apart.
        backup = slow.start("backup", "backup.zip")
        delete_on_its_page(deployment, 1, "cots")
        upload = {"data": {"project": "default", "name": "new"}, "files": {"files": ("new.zip", zipped(photos(2)))}}
        started = deployment.api("POST", "imports", **upload).json()
        assert deployment.finished(f"imports/{started['id']}")["summary"]["images"] == 2
        (tmp_path / "go").touch()
        assert backup.wait(120) == 0, backup.log.read_text()
    assert not {path.name for path in files} & {path.name for path in stored_files(deployment)}

    restored = other_site(tmp_path, "restored", DATABASE_URL="")
    restored.run("restore", tmp_path / "backup.zip")
    assert contents_of(restored) == before
    assert len(before["exports"]["dataset 1 clicks"]) == 120


def test_an_older_database_is_backed_up_as_it_is_and_restored_through_migrations(tmp_path, on_services):
    old = other_site(tmp_path, "old", DATABASE_URL="")
    assert "nothing to back up" in old.refusal("backup", "old.zip")
    old.run("migrate", "datasets")
    with closing(sqlite3.connect(old.home / "foveal.sqlite3")) as database, database:
        database.execute("INSERT INTO platform_project (id, name, slug, created_at) VALUES (7, 'L', 'l', '2026-01-02')")
    old.run("backup", "old.zip")
    assert old.sql("SELECT name FROM django_migrations WHERE app = 'evaluation'") == []
    on_services.run("restore", old.folder / "old.zip")
    assert on_services.sql("SELECT name FROM platform_project WHERE id = 7") == [("L",)]
    assert on_services.sql("SELECT COUNT(*) FROM evaluation_run") == [(0,)]


def test_a_backup_replaces_only_a_backup_and_a_failed_one_keeps_the_last(dataset, tmp_path, monkeypatch):
    (folder := tmp_path / "backups").mkdir()
    (notes := folder / "notes.txt").write_text("mine")
    with pytest.raises(FovealError, match="is not a backup, so it is not replaced"):
        write_backup(notes)
    write_backup(path := folder / "backup.zip")
    write_backup(path)
    last = path.read_bytes()

    def fail(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_backup(path)
    assert {each.name: each.read_bytes() for each in folder.iterdir()} == {"notes.txt": b"mine", "backup.zip": last}


def test_a_restore_never_replaces_data(dataset, tmp_path):
    write_backup(tmp_path / "backup.zip")
    with pytest.raises(FovealError, match="already holds data"):
        restore_backup(tmp_path / "backup.zip")
    assert dataset.images.count() == 6


def _edited(**changes):
    return lambda files: zipped(files | {MANIFEST: json.dumps(json.loads(files[MANIFEST]) | changes)})


def _flipped(files):
    content, picture = zipped(files), max(files.values(), key=lambda each: each.startswith(b"\xff\xd8"))
    return content.replace(picture, picture[::-1])


DAMAGE = {
    "not a zip file": lambda files: zipped(files)[:5000],
    "use foveal import": lambda files: zipped(photos(1)),
    "made by a newer Foveal": _edited(format=2),
    "has the migration datasets.9999_later": _edited(migrations=[["datasets", "9999_later"]]),
    "is not among a project's files": lambda files: zipped(files | {"files/projects/1/../../../outside": b""}),
    "files and should have": _edited(files=1),
    "Bad CRC": _flipped,
    "datasets_image should have 6 rows": lambda files: zipped(files | {"tables/datasets_image.jsonl": b""}),
}


def test_a_damaged_or_newer_backup_is_refused_and_leaves_nothing(dataset, tmp_path, settings):
    write_backup(path := tmp_path / "backup.zip")
    files = unzipped(path.read_bytes())
    dataset.project.delete()
    User.objects.update(username="kept")
    settings.MEDIA_ROOT = tmp_path / "deep" / "new"
    for cause, damage in DAMAGE.items():
        path.write_bytes(damage(files))
        with pytest.raises(FovealError, match=cause):
            restore_backup(path)
        assert User.objects.get().username == "kept"
        assert not [each for each in (tmp_path / "deep").rglob("*") if each.is_file()]

    path.write_bytes(zipped(files))
    write_files(settings.MEDIA_ROOT, {"projects/99/content/a": b"theirs"})
    with pytest.raises(FovealError, match="another installation's files"):
        restore_backup(path)
