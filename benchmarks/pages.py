"""Every sort of page, picture and API read on the real server, with the demo repeated to a usual and a large size.

Each address is asked for 20 times, the first included. A route's time is its 95th percentile.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import requests

from tests.harness.crawl import crawl
from tests.harness.crowd import family
from tests.harness.deployment import Deployment
from tests.harness.enlarge import BUILD_DEMO, enlarge
from tests.samples import write_files

REPEATS = 20
CLICKS_PER_IMAGE = 200
IN_DEMO = ("--dataset", "Photographs", "--project", "demo")
COUNTED = {"images": "datasets_image", "clicks": "clicks_click", "results": "evaluation_result"}


def measure(quick: bool) -> dict[str, float]:
    figures = {}
    for size, images in {"usual": 100, "large": 2000 if quick else 10_000}.items():
        with TemporaryDirectory() as folder, Deployment(Path(folder)) as site:
            _fill(site, images)
            figures |= {f"{size}_{name}": value for name, value in _time(site).items()}
    return figures | {"worst_p95_ms": max(figures["usual_p95_ms"], figures["large_p95_ms"])}


def _fill(site: Deployment, images: int) -> None:
    site.run("migrate")
    site.run("shell", "-c", BUILD_DEMO)
    rng, lines = np.random.default_rng(0), ["image,x,y,simulated"]
    counted = "SELECT COUNT(*) FROM clicks_click WHERE image_id = i.id"
    [(in_demo,)] = site.sql("SELECT COUNT(*) FROM datasets_image")
    photos = site.sql(f"SELECT path, width, height, ({counted}) FROM datasets_image i WHERE dataset_id = 1")
    for path, width, height, clicks in photos:
        wanted = CLICKS_PER_IMAGE * in_demo // len(photos) - clicks
        lines += [f"{path},{x},{y},true" for x, y in rng.integers((width, height), size=(wanted, 2))]
    more = write_files(site.folder, {"more.csv": "\n".join(lines)}) / "more.csv"
    site.run("import", more, *IN_DEMO)
    site.run("run", "saliency", *IN_DEMO, "--set", "grid=3,4,5,6,7,8,10,11,12", "--methods", "sara,itti,centre,random")
    enlarge(site.home / "foveal.sqlite3", -(-images // in_demo))


def _time(site: Deployment) -> dict[str, float]:
    start = time.perf_counter()
    server = site.serve("--no-workers")
    started = time.perf_counter() - start
    browser, seconds = site.signed_in(), {}

    def get(address: str) -> requests.Response:
        start = time.perf_counter()
        response = browser.get(site.url + address)
        seconds.setdefault(address, []).append(time.perf_counter() - start)
        return response

    crawl(get, "/projects/demo/", dict(site.sql("SELECT id, kind FROM evaluation_run")))
    for path, operations in browser.get(f"{site.url}/api/schema?format=json").json()["paths"].items():
        if "get" in operations and "{" not in (address := path.replace("{id}", "1")) and not get(address).ok:
            del seconds[address]
    for address in list(seconds) * (REPEATS - 1):
        get(address).raise_for_status()
    slowest = sorted(
        ((1000 * float(np.percentile(each, 95)), address) for address, each in seconds.items()), reverse=True
    )
    print(*(f"{ms:7.0f} ms  {address}" for ms, address in slowest[:8]), sep="\n", file=sys.stderr)
    return {
        **{name: site.sql(f"SELECT COUNT(*) FROM {table}")[0][0] for name, table in COUNTED.items()},
        "routes": len(seconds),
        "p95_ms": slowest[0][0],
        "median_route_ms": slowest[len(slowest) // 2][0],
        "web_mb": max(process.memory_info().rss for process in family(server)) / 2**20,
        "start_s": started,
    }
