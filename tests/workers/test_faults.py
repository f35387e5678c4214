"""Real processes fail during a run and a click load. The tests of each deployment share one site."""

import json
import time

import pytest

from tests.harness.crowd import family
from tests.harness.programs import wait_until
from tests.harness.services import running_services
from tests.workers.lab import IMAGES, Lab

METHODS = ("gated", "sara", "random", "human")

SEND_TWICE = """
from foveal.workers.dispatch import publish
from foveal.workers.models import Chunk
publish("foveal.work_on_chunk", 2 * list(Chunk.objects.values_list("pk", flat=True)), "cpu")
"""


class Faults:
    @pytest.fixture(scope="class")
    @classmethod
    def undisturbed(cls, lab):
        """The results from one worker."""
        run = lab.launch(*METHODS)
        assert lab.api("GET", f"runs/{run}").json()["job"]["progress"]["unserved_queue"] == "cpu"
        lab.have_workers(1)
        assert lab.job(run)["failures"] == []
        assert len({row[:2] for row in lab.results(run)}) == IMAGES * len(METHODS)
        return lab.results(run), lab.api("GET", f"runs/{run}").json()["summary"]

    @pytest.fixture
    def in_mid_run(self, lab, undisturbed):
        """Call this for a block that starts in the middle of a run. The run must then end as if undisturbed."""
        lab.have_workers(2)
        return lambda: lab.in_mid_run(METHODS, expected=undisturbed[0])

    def test_killing_a_worker(self, lab, in_mid_run):
        with in_mid_run():
            lab.kill(lab.workers.pop())

    def test_killing_the_site(self, lab, in_mid_run):
        with in_mid_run():
            lab.kill(lab.site)
            lab.site = lab.serve("--no-workers")

    def test_delivering_every_message_again(self, lab, in_mid_run):
        with in_mid_run():
            lab.run("shell", "-c", SEND_TWICE)

    @pytest.mark.parametrize(("method", "reason"), [("fatal", "A worker stopped"), ("stuck", "took too long")])
    def test_an_image_that_kills_or_hangs_its_process_fails_alone(self, lab, undisturbed, method, reason):
        lab.have_workers(2)
        with lab.click_load():
            job = lab.job(run := lab.launch(method))
        [failure] = job["failures"]
        assert job["state"] == "done"
        assert failure["subject"].endswith("mugs_oc/1_colour")
        assert reason in failure["reason"]
        assert len([row for row in lab.results(run) if not row[2]]) == IMAGES - 1

    def test_three_workers_give_the_results_of_one(self, lab, undisturbed):
        lab.have_workers(3)
        lab.gate.touch()
        run = lab.launch(*METHODS)
        # Two are held at the gate, so the third does the end of the dataset before the middle.
        wait_until(lambda: len(lab.chunks("done")) == 4)
        lab.gate.unlink()
        assert lab.job(run)["failures"] == []
        assert (lab.results(run), lab.api("GET", f"runs/{run}").json()["summary"]) == undisturbed

    def test_a_small_run_behind_a_huge_one_does_not_wait_for_it(self, lab, undisturbed):
        lab.have_workers(1)
        huge = lab.launch("slow", dataset=3)
        wait_until(lambda: lab.results(huge))
        assert lab.job(lab.launch("centre", limit=4))["state"] == "done"
        job = lab.api("GET", f"runs/{huge}").json()["job"]
        assert job["progress"]["done"] < job["progress"]["total"] / 2
        lab.api("POST", f"jobs/{job['id']}/cancel")


class TestEmbedded(Faults):
    @pytest.fixture(scope="class")
    @classmethod
    def lab(cls, tmp_path_factory):
        with Lab(tmp_path_factory.mktemp("lab")) as lab:
            yield lab.open()

    def test_a_disk_too_full_for_the_database_and_the_queue(self, lab, in_mid_run):
        with in_mid_run() as crowd, lab.full_disk():
            lab.gate.unlink()
            wait_until(lambda: not lab.health().json()["storage"])
            time.sleep(0.5)
            answers = len(crowd.acknowledged)
            time.sleep(2.5)  # Until the leases have lapsed.
            assert (len(crowd.acknowledged), len(lab.chunks("done"))) == (answers, 2)

    def test_the_command_line_gives_the_numbers_of_workers_and_none_outlives_its_parent(self, lab, undisturbed):
        lab.have_workers(1)
        [_, child] = family(parent := lab.workers.pop())
        parent.kill()
        wait_until(lambda: not child.is_running() or child.status() == "zombie")
        alone = lab.json("run", "saliency", "--dataset", "cots", "--methods", ",".join(METHODS))["methods"]
        estimates = undisturbed[1]["estimates"]
        assert alone == {name: {key: each["value"] for key, each in row.items()} for name, row in estimates.items()}


class TestOnServices(Faults):
    @pytest.fixture(scope="class")
    @classmethod
    def lab(cls, tmp_path_factory, services):
        # Servers of its own, since it restarts them.
        with running_services(fsync=False) as (postgres, redis):
            variables = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.new_database()}
            with Lab(tmp_path_factory.mktemp("lab"), FOVEAL_LOG_LEVEL="info", **variables) as lab:
                lab.postgres, lab.redis = postgres, redis
                yield lab.open()

    def test_restarting_redis_with_its_data_gone(self, lab, in_mid_run):
        with in_mid_run():
            lab.redis.stop()
            wait_until(lambda: lab.health().json()["queue"] is False)
            assert lab.health().status_code == 200
            launched_meanwhile = lab.launch("centre", limit=4)
            lab.gate.unlink()
            wait_until(lambda: len(lab.chunks("done")) >= 4)
            lab.redis.start()
        assert lab.job(launched_meanwhile)["state"] == "done"

    def test_restarting_postgresql(self, lab, in_mid_run):
        with in_mid_run():
            lab.postgres.stop()
            lab.gate.unlink()
            wait_until(lambda: lab.health().status_code == 503)
            wait_until(lambda: all("A task was dropped" in worker.log.read_text() for worker in lab.workers))
            lab.postgres.start()
        wait_until(lambda: lab.health().json()["status"] == "ok")

    def test_the_command_line_outlasts_a_restart_of_postgresql(self, lab, undisturbed):
        lab.have_workers(0)
        lab.gate.touch()
        command = lab.spawn("run", "saliency", "--dataset", "cots", "--methods", ",".join(METHODS), "--json")
        wait_until(lambda: len(lab.chunks("done")) >= 2)
        lab.postgres.stop()
        lab.gate.unlink()
        wait_until(lambda: "heartbeat failed" in command.log.read_text())
        lab.postgres.start()
        assert command.wait(120) == 0
        assert lab.results(json.loads(command.log.read_text().splitlines()[-1])["run"]) == undisturbed[0]

    def test_a_disk_too_full_for_files_fails_the_run_with_a_reason_and_it_can_be_resumed(self, lab, undisturbed):
        lab.have_workers(2)
        with lab.click_load():
            with lab.full_disk():
                job = lab.job(run := lab.launch("writing"))
            assert (job["state"], job["error"][:17]) == ("failed", "The disk is full.")
            assert not list(lab.home.glob("files/scratch/*"))
            lab.api("POST", f"jobs/{job['id']}/retry")
            assert (lab.job(run)["state"], lab.job(run)["failures"]) == ("done", [])
        assert len([row for row in lab.results(run) if not row[2]]) == IMAGES

    def test_logs_are_json_without_tokens_even_when_requests_fail(self, lab):
        with lab.click_load() as crowd:
            lab.postgres.stop()
            wait_until(lambda: '"status_code": 500' in lab.site.log.read_text())
            lab.postgres.start()
        text = lab.site.log.read_text().partition("Ctrl-C to stop.\n")[2]
        lines = [json.loads(line) for line in text.splitlines()]
        assert "/s/<slug:key>/<slug:token>/answer" in {line.get("route") for line in lines}
        assert any(line.get("status_code") == 500 and line.get("traceback") for line in lines)
        private = [crowd.path, "Android", *{token for token, *_ in crowd.acknowledged}]
        assert [each for each in private if each in text] == []
