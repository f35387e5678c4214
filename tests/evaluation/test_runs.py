"""What holds for any run, tried on the saliency kind."""

import json

import pytest
from django.core.files.storage import default_storage

from foveal.datasets.files import content_name
from foveal.evaluation.models import Result, Run
from foveal.workers.models import Chunk, Job
from foveal.workers.runner import Runner
from tests.harness.programs import SHARED
from tests.samples import csv_rows, downloaded, photos


@pytest.fixture
def launch(researcher, dataset):
    def post(**asked):
        asked = {"dataset": dataset.pk, "kind": "saliency", "methods": ["sara", "random"]} | asked
        return researcher.post("/api/runs", asked, content_type="application/json")

    return post


def started(response):
    assert response.status_code == 202, response.content
    return Run.objects.get(pk=response.json()["id"])


def scores_of(run):
    results = Result.objects.filter(configuration__run=run, object=None)
    return {(each.configuration.method, each.image.path): each.values["spearman"] for each in results}


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"parameters": {"grid": 0}}, "grid"),
        ({"parameters": {"grid": "nine"}}, "grid"),
        ({"parameters": {"gird": 9}}, "gird"),
        ({"methods": ["sarah"]}, "sarah"),
        ({"kind": "salience"}, "salience"),
        ({"subset": "missing"}, "missing"),
    ],
)
def test_a_wrong_request_is_named_and_starts_nothing(launch, asked, cause):
    response = launch(**asked)
    assert response.status_code == 400
    assert cause in response.content.decode().lower()
    assert not Run.objects.exists()
    assert not Job.objects.filter(kind="run").exists()


def test_a_dataset_without_clicks_is_told_what_it_needs(launch, import_files):
    response = launch(dataset=import_files(photos(2), "bare").dataset.pk)
    assert response.status_code == 400
    assert "needs images with clicks" in response.content.decode()


def test_an_unreadable_image_fails_alone_and_a_retry_does_only_that_one(launch, dataset, researcher, work):
    image = dataset.images.first()
    name = content_name(dataset.project_id, image.file_hash, "original")
    with default_storage.open(name) as file:
        kept = file.file.read()
    default_storage.delete(name)
    run = started(launch())
    work()
    page = researcher.get(f"/runs/{run.pk}/").content.decode()
    assert [failure.subject for failure in run.job.failures.all()] == [image.path]
    assert "Retry failed" in page
    assert len(scores_of(run)) == 10

    earlier = set(Result.objects.values_list("pk", flat=True))
    with default_storage.open(name, "wb") as file:
        file.write(kept)
    researcher.post(f"/jobs/{run.job_id}/retry/")
    work()
    run.refresh_from_db()
    assert (len(scores_of(run)), run.job.failures.count()) == (12, 0)
    assert earlier < set(Result.objects.values_list("pk", flat=True))
    assert run.summary["estimates"]["sara"]["spearman"]["images"] == 6


def test_a_cancelled_run_stops_and_resumes_on_the_clicks_that_it_began_with(launch, dataset, researcher, work):
    whole = started(launch())
    work()
    run = started(launch())
    runner = Runner([])
    while Job.objects.get(pk=run.job_id).stage == 0:
        runner.work(Chunk.objects.filter(state="waiting").earliest("pk").pk)
    runner.stop()
    researcher.post(f"/jobs/{run.job_id}/cancel/")
    work()
    assert (Job.objects.get(pk=run.job_id).state, scores_of(run)) == ("cancelled", {})

    dataset.click_sources.get().clicks.update(x=1, y=1)
    researcher.post(f"/jobs/{run.job_id}/retry/")
    work()
    assert scores_of(run) == scores_of(whole)
    later = started(launch())
    work()
    assert scores_of(later) != scores_of(whole)


def test_pages_and_the_api_download_the_same_results_in_both_formats(launch, researcher, work):
    run = started(launch())
    work()
    table = downloaded(researcher.get(f"/runs/{run.pk}/export/results.csv"))
    assert table == downloaded(researcher.get(f"/api/runs/{run.pk}/export/results.csv"))
    rows = json.loads(downloaded(researcher.get(f"/api/runs/{run.pk}/export/results.json")))
    for exported in (rows, csv_rows(table)):
        found = {(row["method"], row["image"]): float(row["spearman"]) for row in exported if row["spearman"]}
        assert found == pytest.approx(scores_of(run))


@pytest.mark.shared
def test_sara_agrees_with_the_people_who_clicked_on_cots_better_than_the_centre_does(embedded):
    imported = embedded.json("import", SHARED / "data/cots", "--name", "cots")
    assert (imported["images"], imported["clicks"]) == (76, 12_663)
    assert len(csv_rows(embedded.run("export", "clicks", "--dataset", "cots", "--format", "csv").stdout)) == 12_663
    assert "grid" in embedded.refusal("run", "saliency", "--dataset", "cots", "--set", "grid=-1")

    run = embedded.json("run", "saliency", "--dataset", "cots", "--methods", "sara,centre")
    assert (run["images"], run["failed"]) == (59, 0)
    assert run["methods"]["sara"]["spearman"] >= 0.48 > run["methods"]["centre"]["spearman"]
    assert json.loads(embedded.run("export", "results", "--run", run["run"], "--format", "json").stdout)
