"""Models on real workers, with this process in the part of the site."""

import threading

import pytest

from foveal.annotations import proposals
from foveal.annotations.proposals import answering
from foveal.platform.errors import FovealError
from foveal.vision.masks import decode_mask
from foveal.vision.models import sam
from foveal.workers import errands
from foveal.workers.models import Errand, Job, Worker
from tests.harness.programs import wait_until
from tests.samples import photos, write_files

CLICK = """
import time
from foveal.annotations.proposals import propose_mask
from foveal.datasets.models import Image
from tests.harness.programs import wait_until
print(wait_until(lambda: propose_mask(Image.objects.first(), box=(10, 10, 90, 90)), 120).mask)
"""


def test_a_run_says_that_it_waits_and_then_workers_run_it_and_answer_clicks(deployment, tiny_variables, tmp_path):
    deployment.environment |= tiny_variables
    deployment.run("import", write_files(tmp_path / "photos", photos(2)), "--name", "photos")
    deployment.serve("--no-workers")
    deployment.start("worker", "--queues", "cpu,interactive", "--processes", 1)
    launch = {"dataset": 1, "kind": "segment", "parameters": {"labels": "cat, dog", "confidence": 0.001}}
    run = f"runs/{deployment.api('POST', 'runs', json=launch).json()['id']}"
    wait_until(lambda: deployment.api("GET", run).json()["job"]["progress"]["unserved_queue"] == "gpu")

    deployment.start("worker", "--queues", "gpu")
    assert decode_mask(deployment.run("shell", "-v0", "-c", CLICK).stdout.strip(), (120, 160)).any()
    job = deployment.finished(run)["job"]
    assert (job["state"], job["error"], job["failures"]) == ("done", "", [])
    assert deployment.sql("SELECT origin FROM datasets_objectset") == [("detected",)]

    def loaded():
        workers = deployment.api("GET", "workers").json()["workers"]
        return {worker["queues"][0]: len(worker["loaded_models"]) for worker in workers if worker["queues"]}

    wait_until(lambda: loaded() == {"cpu": 0, "interactive": 1, "gpu": 2})


@pytest.fixture
def images(import_files, tiny_models, monkeypatch):
    """Two images, and an interactive worker that answers as soon as it is asked."""
    dataset = import_files(photos(2)).dataset
    Worker.objects.create(name="stand-in", queues=["interactive"], expires_at="2100-01-01T00:00Z")
    monkeypatch.setattr(errands, "publish", lambda task, ids, queue: errands.do_errand(*ids))
    monkeypatch.setattr(answering, "_preparations", {})
    return list(dataset.images.all())


def test_preparing_one_image_holds_up_no_click_on_another(images, monkeypatch):
    first, second = images
    wait_until(lambda: proposals.prepare_image(first))
    encode, may_finish = sam.Sam.encode, threading.Event()
    monkeypatch.setattr(sam.Sam, "encode", lambda *arguments: may_finish.wait(60) and encode(*arguments))
    assert proposals.propose_mask(second, points=[(5, 5, True)]) is None
    drawn_backwards = proposals.propose_mask(first, box=(90, 90, 10, 10))
    assert drawn_backwards.mask == proposals.propose_mask(first, box=(10, 10, 90, 90)).mask
    assert not proposals.prepare_image(second)
    may_finish.set()
    wait_until(lambda: proposals.propose_mask(second, points=[(5, 5, True), (50, 50, False)]))
    assert (Job.objects.count(), Errand.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    "prompt", [{}, {"points": [(161, 5, True)]}, {"box": (0, 0, float("nan"), 5)}, {"box": (1, 2)}]
)
def test_a_bad_prompt_is_refused(images, prompt):
    with pytest.raises(FovealError, match=r"Give a box|within the image"):
        proposals.propose_mask(images[0], **prompt)


def test_a_model_that_cannot_load_is_reported_to_the_annotator(images, monkeypatch, tmp_path):
    monkeypatch.setenv("FOVEAL_MASK_MODELS", str(tmp_path / "gone"))
    with pytest.raises(FovealError, match="no such folder"):
        wait_until(lambda: proposals.prepare_image(images[0]))


def test_a_silent_or_absent_worker_is_reported(images, monkeypatch):
    monkeypatch.setattr(errands, "publish", lambda *arguments: None)
    monkeypatch.setattr(errands, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(FovealError, match="did not answer"):
        proposals.prepare_image(images[0])
    Worker.objects.all().delete()
    assert "foveal worker" in proposals.why_unavailable()
    assert not Errand.objects.exists()


def test_researchers_alone_see_the_workers(project, member):
    Worker.objects.create(name="box:7", queues=["gpu"], device="cuda", loaded_models=["facebook/sam-vit-base"])
    page = member("researcher").get(f"/projects/{project.slug}/workers/").text
    assert all(text in page for text in ("box:7", "cuda", "foveal worker --queues cpu"))
    assert "foveal worker --queues gpu" not in page
    assert [member(role).get("/api/workers").status_code for role in ("researcher", "annotator", None)] == [
        200,
        403,
        403,
    ]
