import os
import time
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from django.db import connection
from django.urls import reverse

from foveal.annotations.clicks.studies import create_study
from foveal.annotations.ranks.tasks import create_task
from foveal.datasets.deletion import delete_dataset
from foveal.datasets.importing.service import import_path
from foveal.datasets.selection import create_subset
from foveal.evaluation.files import store_artefact
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import delete_run, launch_run, run_and_wait
from foveal.platform.models import Project, User
from foveal.platform.projects import create_project
from foveal.workers.cache import CacheEntry
from foveal.workers.jobs import cancel_job
from tests.harness.programs import wait_until
from tests.samples import photos, write_files


@pytest.fixture
def on_disk(settings, project):
    return lambda folder="": sum(p.stat().st_size for p in (settings.MEDIA_ROOT / folder).rglob("*") if p.is_file())


def centre(dataset):
    return launch_arguments(kind=find_kind("saliency"), dataset=dataset, methods=["centre"])


def test_use_is_what_the_disk_holds_and_deleting_frees_it(researcher, project, dataset, on_disk):
    def use():
        return researcher.get(reverse("api-project-storage", args=[project.slug])).json()

    images = on_disk()
    run = run_and_wait(centre(dataset), quiet=True)
    store_artefact(run, bytes(5000), "png")
    runs = on_disk() - images
    CacheEntry.of(project.pk, dataset.images.first().file_hash, "key").write({"a": np.arange(9)})
    cache = on_disk() - images - runs
    assert use() == {"images": images, "runs": runs, "cache": cache, "uploads": 0, "total": on_disk()}
    address, size = reverse("project-storage", args=[project.slug]), f"{on_disk() / 1024:.1f}\xa0KB"
    researcher.get(address)
    wait_until(lambda: size in researcher.get(address, headers={"HX-Request": "true"}).text, 10)

    delete_run(run)
    assert use()["total"] == on_disk() == images + cache
    store_artefact(run_and_wait(centre(dataset), quiet=True), bytes(5000), "png")
    delete_dataset(dataset)
    assert use()["total"] == on_disk() == 0


def test_only_an_owner_deletes_an_idle_project_and_others_keep_their_files(member, project, dataset, on_disk, tmp_path):
    other = create_project(name="Other", owner=User.objects.get(username="owner"))
    import_path(project=other, name="same", path=write_files(tmp_path / "photos", photos(1)), quiet=True)
    theirs, owner, url = on_disk(other.folder), member("owner"), reverse("project-delete", args=[project.slug])
    create_study(dataset=dataset, name="Study", subset=create_subset(dataset=dataset, name="Some", sample=4))
    create_task(
        dataset=dataset, name="Task", annotators=[owner.user], per_image=1, object_set=dataset.object_sets.get()
    )
    run = launch_run(**centre(dataset))

    assert member("researcher").post(url, {"name": "Lab"}).status_code == 403
    assert member(None).get(reverse("api-project-storage", args=[project.slug])).status_code == 404
    assert "Type the project" in owner.post(url, {"name": "lab?"}).text
    assert "A job is running" in owner.post(url, {"name": "Lab"}).text
    cancel_job(run.job)
    assert owner.post(url, {"name": "Lab"}).status_code == 302
    assert list(Project.objects.all()) == [other]
    assert on_disk() == theirs > 0


def test_what_a_crash_left_half_written_goes_with_a_later_deletion(dataset, settings):
    folder = write_files(settings.MEDIA_ROOT / "partial", {"old": b"half", "being-written": b"half"})
    os.utime(folder / "old", (time.time() - 2 * 86_400,) * 2)
    delete_dataset(dataset)
    assert [path.name for path in folder.iterdir()] == ["being-written"]


@pytest.mark.sqlite
@pytest.mark.sqlite_only
def test_an_sqlite_database_shrinks_when_a_dataset_is_deleted(import_files):
    def pages():
        with connection.cursor() as cursor:
            return cursor.execute("PRAGMA page_count").fetchone()[0]

    empty = pages()
    dataset = import_files(photos(1) | {"clicks.csv": "image,x,y\n" + "photo0,5,5\n" * 20_000}).dataset
    grown = pages() - empty
    delete_dataset(dataset)
    assert pages() - empty < grown / 10


def test_the_page_asks_again_while_a_large_project_is_measured(project, researcher, monkeypatch):
    listed, sizes = Event(), iter([2048, 4096])

    def slow_listing(folder):
        listed.wait(10)
        yield f"{folder}/runs/a", next(sizes)

    def shown(**headers):
        return researcher.get(reverse("project-storage", args=[project.slug]), headers=headers).text

    monkeypatch.setattr("foveal.datasets.usage.storage", SimpleNamespace(sizes=slow_listing))
    assert all(text in shown() for text in ("Measuring…", 'hx-trigger="every 1s"'))
    listed.set()
    wait_until(lambda: "2.0\xa0KB" in shown(HX_Request="true"), 10)
    assert "hx-trigger" not in shown(HX_Request="true")
    assert "2.0\xa0KB" not in shown()
