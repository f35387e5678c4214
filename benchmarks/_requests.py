"""Timing a running site from outside."""

import sys
import time
from collections import defaultdict

import numpy as np
import requests

from benchmarks._support import peak_mb
from tests.harness.crawl import pages_of_site
from tests.harness.deployment import Deployment

REPEATS = 20


class TimedSite:
    def __init__(self, deployment: Deployment) -> None:
        start = time.perf_counter()
        self.deployment, self.server = deployment, deployment.serve("--no-workers")
        self.start_s = time.perf_counter() - start
        self.browser = deployment.signed_in()
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    def get(self, address: str, name: str = "") -> requests.Response:
        start = time.perf_counter()
        response = self.browser.get(self.deployment.url + address)
        self.seconds[name or address].append(time.perf_counter() - start)
        return response

    def time_pages(self, project: str) -> None:
        """Every sort of page, picture and API read, with the questions that its forms and charts ask."""
        kinds = dict(self.deployment.sql("SELECT id, kind FROM evaluation_run"))
        addresses = [each.url for each in pages_of_site(self.get, f"/projects/{project}/", kinds).values()]
        ranking = min(pk for pk, kind in kinds.items() if kind == "roi-rank")
        for path, operations in self.get("/api/schema?format=json").json()["paths"].items():
            address = path.replace("{id}", str(ranking if path.endswith("/agreement") else 1))
            if "get" in operations and "{" not in address:
                addresses += [address] * self.get(address).ok
        self.seconds = defaultdict(list, {address: self.seconds[address] for address in addresses})
        for address in addresses * (REPEATS - 1):
            self.get(address).raise_for_status()
        for step in range(1, REPEATS + 1):  # A researcher never tries the same values twice.
            for query in (f"weights=1,1,{step},9", f"area_thresholds=0.001,{step / 200},0.2"):
                self.get(f"/runs/{ranking}/?{query}", f"trials of {query.partition('=')[0]}").raise_for_status()

    def figures(self) -> dict[str, float]:
        """A route's time is its 95th percentile, with its first request included."""
        slowest = sorted(
            ((1000 * float(np.percentile(each, 95)), 1000 * max(each), name) for name, each in self.seconds.items()),
            reverse=True,
        )
        print(*("{:7.0f} ms, at most {:5.0f}  {}".format(*row) for row in slowest[:10]), sep="\n", file=sys.stderr)
        return {
            "routes": len(slowest),
            "p95_ms": slowest[0][0],
            "median_route_ms": slowest[len(slowest) // 2][0],
            "slowest_request_ms": max(most for _, most, _ in slowest),
            "web_peak_mb": peak_mb(self.server),
            "start_s": self.start_s,
        }
