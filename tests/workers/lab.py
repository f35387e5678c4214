"""A site with real workers, datasets to run on, and one for a crowd to click on."""

import itertools
import json
import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from uuid import uuid4

import psutil
import requests

from tests.harness.crowd import Crowd, family, open_study
from tests.harness.deployment import Deployment
from tests.harness.programs import wait_until
from tests.samples import cots_files, photos, write_files

IMAGES = 48
PLUGIN = {
    "plugin-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: plugin\nVersion: 1\n",
    "plugin-1.dist-info/entry_points.txt": "[foveal.methods]\nmisbehaving = tests.workers.misbehaving_methods\n",
}


class Lab(Deployment):
    def open(self):
        self.environment["PYTHONPATH"] += f":{write_files(self.folder / 'plugin', PLUGIN)}"
        self.environment["FOVEAL_LEASE_SECONDS"] = "2"
        datasets = {
            "cots": cots_files(frames=16, size=(160, 90)),
            "photos": photos(10),
            "huge": cots_files(frames=80, size=(64, 36), clicks=3),
        }
        for name, files in datasets.items():
            self.run("import", write_files(self.folder / name, files), "--name", name)
        self.gate, self.workers = self.home / "gate", []
        self.site = self.serve("--no-workers")
        return self

    def have_workers(self, count):
        while len(self.workers) > count:
            (leaving := self.workers.pop()).terminate()
            leaving.wait()
        while len(self.workers) < count:
            self.workers.append(self.spawn("worker", "--queues", "cpu", "--processes", 1))

        def all_serve():
            alive = {int(worker["name"].rpartition(":")[2]) for worker in self.api("GET", "workers").json()["workers"]}
            started = {member.pid for worker in self.workers for member in family(worker)[1:]}
            return alive == started and len(alive) == count

        wait_until(all_serve, 180)

    def health(self):
        return requests.get(f"{self.url}/health", timeout=60)

    def launch(self, *methods, **more):
        return self.api("POST", "runs", json={"dataset": 1, "kind": "saliency", "methods": methods, **more}).json()[
            "id"
        ]

    def job(self, run):
        """Once it has ended."""
        return self.finished(f"runs/{run}")["job"]

    def results(self, run):
        rows = self.sql(
            'SELECT label, image_id, coalesce(object_id, 0), "values", detail FROM evaluation_result '
            f"JOIN evaluation_configuration c ON configuration_id = c.id WHERE run_id = {run} ORDER BY 1, 2, 3"
        )
        return [(*row[:3], *(json.loads(each) if isinstance(each, str) else each for each in row[3:])) for row in rows]

    def chunks(self, state):
        return [pk for (pk,) in self.sql(f"SELECT id FROM workers_chunk WHERE state = '{state}'")]

    @contextmanager
    def in_mid_run(self, methods, *, expected):
        """When the block starts, a third is stored, two workers each hold a chunk, and the last third is queued."""
        self.gate.touch()
        run = self.launch(*methods)
        wait_until(lambda: [len(self.chunks(state)) for state in ("done", "claimed", "waiting")] == [2, 2, 2])
        with self.click_load() as crowd:
            try:
                yield crowd
            finally:
                self.gate.unlink(missing_ok=True)
        job = self.job(run)
        assert (job["state"], job["failures"]) == ("done", [])
        assert self.results(run) == expected

    @contextmanager
    def full_disk(self):
        """No process of this deployment can write a byte to any file."""
        members = [member for process in (self.site, *self.workers) for member in family(process)]
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        for member in members:
            member.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
        try:
            yield
        finally:
            for member in members:
                with suppress(psutil.NoSuchProcess):
                    member.rlimit(psutil.RLIMIT_FSIZE, usual)

    @contextmanager
    def click_load(self):
        """People answer before, during and after the block, and then no answer may be lost or stored twice."""
        study, path = open_study(self, dataset=2, name=uuid4().hex, target_clicks=5000)
        crowd, enough = Crowd(self.port, path), threading.Event()

        def keep_coming():
            for crowd.seed in itertools.takewhile(lambda _: not enough.wait(0.3), itertools.count()):
                crowd.arrive(3, at_once=3)

        def await_answers():
            before = len(crowd.acknowledged)
            wait_until(lambda: len(crowd.acknowledged) > before + 5 or (coming.done() and coming.result()))

        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(keep_coming)
            try:
                await_answers()
                yield crowd
                await_answers()
            finally:
                enough.set()
            coming.result()
        assert crowd.audit(self) == {"lost": 0, "duplicated": 0}
        self.api("PATCH", f"studies/{study}", json={"state": "closed"})
