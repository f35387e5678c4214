"""Every sort of page, picture and API read on the real server, with the demo repeated to a usual and a large size.

Each address is asked for 20 times, the first included. A route's time is its 95th percentile. `runs` does the same
for runs that were really made at those sizes, and times the downloads.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._requests import TimedSite
from tests.harness.deployment import Deployment
from tests.harness.enlarge import BUILD_DEMO, enlarge
from tests.samples import write_files

CLICKS_PER_IMAGE = 200
IN_DEMO = ("--dataset", "Photographs", "--project", "demo")
COUNTED = {"images": "datasets_image", "clicks": "clicks_click", "results": "evaluation_result"}


def measure(quick: bool) -> dict[str, float]:
    figures = {}
    for size, images in {"usual": 100, "large": 2000 if quick else 10_000}.items():
        with TemporaryDirectory() as folder, Deployment(Path(folder)) as site:
            _fill(site, images)
            (timed := TimedSite(site)).time_pages("demo")
            counts = {name: site.sql(f"SELECT COUNT(*) FROM {table}")[0][0] for name, table in COUNTED.items()}
            figures |= {f"{size}_{name}": value for name, value in (counts | timed.figures()).items()}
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
    enlarge(site, -(-images // in_demo))
