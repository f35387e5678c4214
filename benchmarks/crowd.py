"""A simulated crowd on the real server, with the embedded deployment and default settings.

Server CPU covers all that a browser with an empty cache asks for: the page and its scripts, joining, a 1280 × 720
image per trial and the answer. Dropouts and people who are turned away are paid for by the trials that are stored.
oTree is spared its scripts and styles, and nobody drops out of it.
"""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from skimage import data

from benchmarks._otree import otree_ms_per_trial
from tests.harness.crowd import Crowd, cpu_used, family, open_study
from tests.harness.deployment import Deployment
from tests.harness.programs import wait_until
from tests.samples import encoded, write_files

SCENES = [5, 5, 4, 4, 2, 2, 2] + [3] * 20  # 84 images in 27 scenes.
CLICK_FIELDS = (
    'image_id, x, y, participant, "order", time_ms, device, system, browser, pointer, '
    "displayed_width, displayed_height, pixel_ratio, was_hidden, was_resized"
)


def measure(quick: bool) -> dict[str, float]:
    with TemporaryDirectory() as folder, Deployment(Path(folder)) as site:
        files = _scenes()
        site.run("import", write_files(site.folder / "scenes", files), "--name", "scenes")
        server = site.serve("--no-workers")
        Crowd(site.port, open_study(site, name="Warm-up")[1]).arrive(20)

        study, path = open_study(site, name="Balance", target_clicks=140)
        crowd, cpu_ms, seconds = _load(site, server, path, 1690)
        counts = [
            count
            for (count,) in site.sql(
                f"SELECT COUNT(*) FROM clicks_click WHERE source_id = {study} AND flag = '' GROUP BY image_id"
            )
        ]
        assert len(counts) == sum(SCENES)
        figures = {
            "cpu_ms_per_trial": cpu_ms,
            "trials_per_s": len(crowd.acknowledged) / seconds,
            "p99_ms": 1000 * float(np.percentile(crowd.seconds, 99)),
            "balance_spread": max(counts) - min(counts),
            "fewest_clicks": min(counts),
        }
        arrivals = 200 if quick else 1000
        early = open_study(site, name="Early", target="confidence")[1]
        figures["cpu_ms_stopping_early"] = _load(site, server, early, arrivals)[1]
        for size in (100, 10_000):
            path = open_study(site, name=f"{size} images", dataset=_copy_images(site, size))[1]
            figures[f"cpu_ms_{size}_images"] = _load(site, server, path, arrivals)[1]
        steady = _load(site, server, open_study(site, name="Steady")[1], arrivals, dropout=0)[1]
        figures["export_10000_s"] = _export(site, server, study, 10_000)[0]
        figures["export_million_s"], figures["export_million_growth_mb"] = _export(site, server, study, 1_000_000)

        audits = [crowd.audit(site), _load_and_kill(site, server, arrivals).audit(site)]
        figures |= {name: sum(audit[name] for audit in audits) for name in ("lost", "duplicated")}
        otree = otree_ms_per_trial(site.folder, files["scene0/1_colour.jpeg"], 30 if quick else 200)
        speedups = {"speedup": otree / cpu_ms, "speedup_without_dropouts": otree / steady}
        return figures | {"cpu_ms_without_dropouts": steady, "otree_cpu_ms_per_trial": otree} | speedups


def _scenes() -> dict[str, bytes]:
    photo = cv2.resize(data.coffee(), (1280, 720))
    names = [f"scene{scene}/{frame + 1}_colour.jpeg" for scene, size in enumerate(SCENES) for frame in range(size)]
    files = {name: encoded(np.roll(photo, 15 * index, axis=1), "JPEG") for index, name in enumerate(names)}
    return files | {"scene0/1_depth8.png": encoded(photo[..., 0])}


def _load(site: Deployment, server, path: str, arrivals: int, **habits: float) -> tuple[Crowd, float, float]:
    crowd, cpu, start = Crowd(site.port, path, **habits), cpu_used(server), time.perf_counter()
    crowd.arrive(arrivals)
    return crowd, 1000 * (cpu_used(server) - cpu) / len(crowd.acknowledged), time.perf_counter() - start


def _load_and_kill(site: Deployment, server, arrivals: int) -> Crowd:
    crowd = Crowd(site.port, open_study(site, name="Killed")[1])
    with ThreadPoolExecutor() as pool:
        arriving = pool.submit(crowd.arrive, arrivals)
        wait_until(lambda: len(crowd.acknowledged) > 2 * arrivals)
        site.kill(server)
        site.serve("--no-workers")
        arriving.result()
    return crowd


def _write(site: Deployment, statement: str) -> int:
    with closing(sqlite3.connect(site.home / "foveal.sqlite3", 60)) as connection, connection:
        return connection.execute(statement).lastrowid


def _copy_images(site: Deployment, count: int) -> int:
    """A dataset of many images in scenes of three, which share the imported files."""
    kept = "project_id, description, click_sigma, created_at"
    dataset = _write(
        site, f"INSERT INTO datasets_dataset (name, {kept}) SELECT '{count}', {kept} FROM datasets_dataset WHERE id = 1"
    )
    own = {"id": "NULL", "dataset_id": dataset, "path": "n", "pixel_hash": "n", "scene": "n / 3", "group": "n / 3"}
    columns = [own.get(name, f'"{name}"') for _, name, *_ in site.sql("PRAGMA table_info(datasets_image)")]
    numbered = """
        SELECT a.*, ROW_NUMBER() OVER () AS n FROM datasets_image a, datasets_image b, datasets_image c
        WHERE a.id <= 84 AND b.id <= 84 AND c.id <= 2
    """
    _write(site, f"INSERT INTO datasets_image SELECT {', '.join(map(str, columns))} FROM ({numbered}) LIMIT {count}")
    return dataset


def _export(site: Deployment, server, copied: int, count: int) -> tuple[float, float]:
    """Seconds to download this many clicks as CSV, and how much the server's memory grew meanwhile."""
    study, _ = open_study(site, name=f"Export of {count}")
    repeated = f"clicks_click, (SELECT 1 FROM datasets_image LIMIT 100) WHERE source_id = {copied}"
    _write(
        site,
        f"INSERT INTO clicks_click (source_id, {CLICK_FIELDS})"
        f" SELECT {study}, {CLICK_FIELDS} FROM {repeated} LIMIT {count}",
    )
    processes = family(server)
    before = peak = sum(process.memory_info().rss for process in processes)
    start, lines = time.perf_counter(), 0
    for piece in site.api("GET", f"studies/{study}/export/clicks.csv", stream=True).iter_content(2**20):
        lines += piece.count(b"\n")
        peak = max(peak, sum(process.memory_info().rss for process in processes))
    assert lines == count + 1
    return time.perf_counter() - start, (peak - before) / 2**20
