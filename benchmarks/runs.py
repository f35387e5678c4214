"""Every kind of run on a usual and a large generated dataset, then every page and download of them on the real server.

The images are tiny, so that whatever grows faster than the work is not hidden behind the methods' own time. Each has
objects, 200 simulated clicks and ranks, and is one of a scene's two frames. `segment` runs on tiny random models,
which still take most of its time, and so only on the first 1,000 images.
A `*_growth` is the cost per image at the large size over that at the usual one, which includes starting up.
"""

import re
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from requests import Response

from benchmarks._requests import TimedSite
from benchmarks._support import cost, peak_mb
from tests.harness.deployment import Deployment
from tests.models.checkpoints import tiny_grounding_dino, tiny_sam

HEIGHT, WIDTH = 48, 64
CLICKS_PER_IMAGE = 200
SEGMENTED = 1000
LABELS = ("cup", "book", "lamp")
RUNS = {
    "saliency": (),
    "object-rank": ("--set", "threshold=0,0.3,0.6,0.9"),
    "predict": (),
    "roi-rank": ("--methods", "clicks,area,centre,annotators"),
    "manipulate": ("--set", "measure_pf=false"),
    "reconstruct": ("--methods", "fps+edge,sgc+edge,jpeg", "--set", "decoder=telea", "--set", "scores=none"),
    "segment": ("--set", "labels=cat,dog", "--set", "confidence=0.01", "--limit", str(SEGMENTED)),
}
DOWNLOAD = re.compile(r'href="(/[^"]*(?:/export/|/trial/|/leaderboard\.)[^"?]*)"')


def measure(quick: bool) -> dict[str, float]:
    sizes = {"usual": 20, "large": 200} if quick else {"usual": 100, "large": 10_000}
    usual, large = (_measure_size(count) for count in sizes.values())
    costs = (name for name in large if name.endswith(("_cpu_s", "downloads_s")))
    growth = {f"{name}_growth": large[name] / usual[name] * sizes["usual"] / sizes["large"] for name in costs}
    growth["segment_cpu_s_growth"] *= max(sizes["large"] / SEGMENTED, 1)
    by_size = {
        f"{size}_{name}": value
        for size, each in zip(sizes, (usual, large), strict=True)
        for name, value in each.items()
    }
    return by_size | growth


def _measure_size(count: int) -> dict[str, float]:
    with TemporaryDirectory() as name, installation(Path(name)) as site:
        fill(site, count)
        return {"images": count} | run_every_kind(site) | time_site(site)


def time_site(site: Deployment) -> dict[str, float]:
    [(results,)] = site.sql("SELECT COUNT(*) FROM evaluation_result")
    (timed := TimedSite(site)).time_pages("default")
    return {"results": results} | timed.figures() | time_downloads(timed) | time_changes(timed)


def installation(folder: Path) -> Deployment:
    models = {"DETECTOR": tiny_grounding_dino(folder / "detector"), "MASK": tiny_sam(folder / "sam")}
    return Deployment(folder, **{f"FOVEAL_{role}_MODELS": str(path) for role, path in models.items()})


def run_every_kind(site: Deployment) -> dict[str, float]:
    figures = {}
    for kind, options in RUNS.items():
        seconds, megabytes = cost(site, "run", kind, "--dataset", "generated", *options)
        print(f"{seconds:7.1f} s of CPU, {megabytes:5.0f} MB  {kind}", file=sys.stderr)
        figures |= {f"{kind}_cpu_s": seconds, f"{kind}_peak_mb": megabytes}
    assert not site.sql("SELECT subject, reason FROM workers_failure")
    return figures


def time_downloads(site: TimedSite) -> dict[str, float]:
    pages = [f"/runs/{pk}/" for (pk,) in site.deployment.sql("SELECT id FROM evaluation_run")]
    pages += ["/datasets/1/", "/datasets/1/leaderboard/"]
    rows = []
    for address in dict.fromkeys(link for page in pages for link in DOWNLOAD.findall(site.get(page).text)):
        start = time.perf_counter()
        with site.browser.get(site.deployment.url + address, stream=True) as response:
            response.raise_for_status()
            size = sum(map(len, response.iter_content(2**20)))
        rows.append((time.perf_counter() - start, size / 2**20, peak_mb(site.server), address))
    lines = ("{:7.1f} s for {:6.1f} MB, web peak {:.0f} MB  {}".format(*row) for row in rows if row[0] > 1)
    print(*lines, sep="\n", file=sys.stderr)
    return {
        "downloads": len(rows),
        "downloads_s": sum(row[0] for row in rows),
        "slowest_download_s": max(rows)[0],
        "web_peak_mb_after_downloads": peak_mb(site.server),
    }


def time_changes(site: TimedSite) -> dict[str, float]:
    """Each is done once. No worker runs, so a launch is only its request."""
    api, figures = site.deployment.api, {}
    runs = dict(site.deployment.sql("SELECT kind, id FROM evaluation_run"))

    def timed(name: str, request: Callable[[], Response]) -> Response:
        start, response = time.perf_counter(), request()
        figures[f"{name}_s"] = time.perf_counter() - start
        return response

    bundle = site.deployment.folder / "bundle.zip"
    bundle.write_bytes(api("GET", f"runs/{runs['roi-rank']}/export/bundle.zip").content)
    figures["repeat_cpu_s"], figures["repeat_peak_mb"] = cost(site.deployment, "run", bundle)
    for folder in site.deployment.home.glob("**/runs/*/comparisons"):
        shutil.rmtree(folder)  # As when a board has lost a run.
    timed("changed_leaderboard", lambda: site.get("/datasets/1/leaderboard/")).raise_for_status()
    timed("rerank", lambda: api("POST", f"runs/{runs['roi-rank']}/rerank", json={"thresholds": "image"}))
    for kind in RUNS:
        timed(f"launch_{kind}", partial(api, "POST", "runs", json={"dataset": 1, "kind": kind}))
    timed("delete_run", lambda: api("DELETE", f"runs/{runs['saliency']}"))
    return figures | {"web_peak_mb_after_changes": peak_mb(site.server)}


def fill(site: Deployment, count: int) -> None:
    rng, images = np.random.default_rng(0), site.folder / "images"
    images.mkdir()
    with (site.folder / "clicks.csv").open("w") as clicks, (site.folder / "ranks.csv").open("w") as ranks:
        clicks.write("image,x,y,participant,simulated\n")
        ranks.write("image,label,rank,simulated\n")
        for number in range(count // 2):
            for name, masks in _scene(rng, images, f"scene{number}").items():
                inside = np.argwhere(np.any(masks, axis=0))[:, ::-1]
                points = rng.choice(inside, CLICKS_PER_IMAGE) + rng.normal(0, 4, (CLICKS_PER_IMAGE, 2))
                points = points.clip(0, (WIDTH - 1, HEIGHT - 1)).astype(int).tolist()
                clicks.writelines(f"{name},{x},{y},p{person},true\n" for person, (x, y) in enumerate(points))
                ranks.writelines(f"{name},{label},{rng.integers(1, 5)},true\n" for label in LABELS[: len(masks)])
    site.run("import", images, "--name", "generated")
    for table in ("clicks.csv", "ranks.csv"):
        site.run("import", table, "--dataset", "generated")


def _scene(rng: np.random.Generator, folder: Path, scene: str) -> dict[str, list[np.ndarray]]:
    """The masks of each frame. The second has one more object."""
    pixels, masks, frames = cv2.resize(rng.integers(60, 140, (6, 8, 3), np.uint8), (WIDTH, HEIGHT)), [], {}
    for left in rng.permutation([11, 32, 53]).tolist():
        axes, centre = rng.integers(3, 10, 2).tolist(), (left, int(rng.integers(10, HEIGHT - 10)))
        masks.append(cv2.ellipse(np.zeros((HEIGHT, WIDTH), np.uint8), centre, axes, 0, 0, 360, 255, -1))
        pixels[masks[-1] > 0] = rng.integers(180, 256, 3)
        if len(masks) > 1:
            frames[name := f"{scene}_frame{len(masks) - 1}"] = list(masks)
            cv2.imwrite(str(folder / f"{name}.png"), pixels)
            for label, mask in zip(LABELS, masks, strict=False):
                cv2.imwrite(str(folder / f"{name}_mask_{label}.png"), mask)
    return frames
