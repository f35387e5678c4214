"""A simulated crowd that makes the same requests as the study's page, on loopback."""

import json
import random
import secrets
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException

import psutil

from tests.harness.browser import PHONE

ASSETS = ["css/foveal.css", *(f"js/study/{name}.js" for name in ("main", "pictures", "server", "stage"))]
RETRY_SECONDS = 90


def anywhere(rng, trial, picture):
    return rng.randrange(trial["width"]), rng.randrange(trial["height"])


class Crowd:
    def __init__(self, port, path, *, dropout=0.25, seed=0, aim=anywhere):
        self.port, self.path, self.dropout, self.seed, self.aim = port, path, dropout, seed, aim
        self.acknowledged, self.seconds, self.server_errors = [], [], []

    def arrive(self, count, at_once=50):
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(self._take_part, range(count)))

    def _take_part(self, number):
        rng = random.Random(f"{self.seed}:{number}")
        connection = HTTPConnection("127.0.0.1", self.port, timeout=RETRY_SECONDS)
        for path in (self.path, *(f"/static/{asset}" for asset in ASSETS)):
            self._request(connection, path)
        self._request(connection, f"{self.path}/visit", {})
        device = "desktop" if rng.random() < 0.17 else "phone"
        batch = json.loads(
            self._request(connection, f"{self.path}/join", {"browser_key": secrets.token_hex(16), "device": device})
        )
        trials = batch.get("trials", [])
        pictures = [self._request(connection, trial["url"]) for trial in trials]
        stop = rng.randrange(len(trials)) if trials and rng.random() < self.dropout else len(trials)
        for position, trial in enumerate(trials[:stop]):
            x, y = self.aim(rng, trial, pictures[position])
            answer = {"position": position, "x": x, "y": y}
            answer |= {"time_ms": 900, "displayed_width": 360, "displayed_height": 202.5, "pixel_ratio": 3}
            answer |= {"path": [rng.randrange(700) for _ in range(120)] if device == "desktop" else []}
            start = time.perf_counter()
            assert "ending" in json.loads(self._request(connection, f"{batch['base']}/answer", answer))
            self.seconds.append(time.perf_counter() - start)
            self.acknowledged.append((batch["base"].rpartition("/")[2], position + 1, answer["x"], answer["y"]))
        connection.close()

    def _request(self, connection, path, sent=None):
        """Like the page, it tries again until the server is back."""
        method, body = ("GET", None) if sent is None else ("POST", json.dumps(sent).encode())
        deadline = time.monotonic() + RETRY_SECONDS
        while True:
            try:
                connection.request(method, path, body, {"User-Agent": PHONE["user_agent"]})
                response = connection.getresponse()
                content = response.read()
                if response.status < 500:
                    assert response.status in (200, 400), content
                    return content
                self.server_errors.append(path)
            except (OSError, HTTPException):
                connection.close()
            assert time.monotonic() < deadline, "The server did not come back."
            time.sleep(0.1)

    def audit(self, deployment):
        """Compare what was acknowledged with what is stored."""
        stored = deployment.sql(
            'SELECT p.token, c."order", c.x, c.y FROM clicks_click c'
            " JOIN clicks_participation p ON p.id = c.participation_id JOIN clicks_study s ON s.id = p.study_id"
            f" WHERE s.key = '{self.path.rpartition('/')[2]}'"
        )
        copies = Counter(row[:2] for row in stored)
        return {"lost": len(set(self.acknowledged) - set(stored)), "duplicated": len(stored) - len(copies)}


def open_study(deployment, **settings):
    """A study through the API: its id, and the path of its link."""
    usual = {"state": "open", "simulated": True, "dataset": 1, "batches_per_network": 1_000_000}
    study = deployment.api("POST", "studies", json=usual | settings).json()
    return study["id"], study["link"].removeprefix(deployment.url)


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_used(process):
    return sum(sum(member.cpu_times()[:2]) for member in family(process))
