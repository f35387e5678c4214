"""Jobs on real Celery workers, on both deployments."""

import psutil
import pytest

from tests.harness.programs import wait_until
from tests.samples import cots_files, write_files

PLUGIN = {
    "plugin-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: plugin\nVersion: 1\n",
    "plugin-1.dist-info/entry_points.txt": "[foveal.methods]\nmisbehaving = tests.workers.misbehaving_methods\n",
}
RESULTS = "SELECT configuration_id, image_id FROM evaluation_result WHERE object_id IS NULL"


@pytest.fixture
def site(deployment, tmp_path):
    deployment.environment["PYTHONPATH"] += f":{write_files(tmp_path / 'plugin', PLUGIN)}"
    deployment.environment["FOVEAL_LEASE_SECONDS"] = "3"
    deployment.run("import", write_files(tmp_path / "cots", cots_files(frames=16, size=(160, 90))), "--name", "cots")
    deployment.serve("--no-workers")
    return deployment


def launch(site, *methods, **more):
    run = site.api("POST", "runs", json={"dataset": 1, "kind": "saliency", "methods": methods, **more}).json()
    return f"runs/{run['id']}"


def start_workers(site, processes):
    return site.start("worker", "--queues", "cpu", "--processes", processes)


def test_killing_the_worker_in_mid_run_loses_and_repeats_nothing(site):
    worker = start_workers(site, 1)
    run = launch(site, "slow", "sara")
    wait_until(lambda: site.sql(RESULTS) and site.sql("SELECT id FROM workers_chunk WHERE state = 'claimed'"))
    site.kill(worker)
    assert len(site.sql(RESULTS)) < 96

    start_workers(site, 2)
    job = site.finished(run)["job"]
    assert (job["state"], job["failures"]) == ("done", [])
    assert len(site.sql(RESULTS)) == len(set(site.sql(RESULTS))) == 96


def test_workers_give_the_same_numbers_as_the_command_line(site):
    large = launch(site, "slow")
    assert site.api("GET", large).json()["job"]["progress"]["unserved_queue"] == "cpu"
    worker = start_workers(site, 1)
    site.finished(large)
    on_workers = site.finished(launch(site, "sara", "random", "human"))["summary"]["estimates"]

    children = psutil.Process(worker.pid).children()
    worker.kill()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    alone = site.json("run", "saliency", "--dataset", "cots", "--methods", "sara,random,human")["methods"]
    assert alone == {name: {key: each["value"] for key, each in row.items()} for name, row in on_workers.items()}


@pytest.mark.parametrize(("method", "reason"), [("fatal", "A worker stopped"), ("stuck", "took too long")])
def test_an_image_that_kills_or_hangs_its_process_fails_alone(site, method, reason):
    site.environment["SECONDS_ALLOWED"] = "2"
    start_workers(site, 2)
    job = site.finished(launch(site, method))["job"]
    [failure] = job["failures"]
    assert job["state"] == "done"
    assert failure["subject"].endswith("mugs_oc/1_colour")
    assert reason in failure["reason"]
    assert len(site.sql(RESULTS)) == 47
