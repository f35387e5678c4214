"""Every import and download, and the requests that change a whole dataset, in a new installation for each size.

Each file is imported by one `foveal import`, whose CPU time and peak memory include starting it. The rest is asked of
the real server, which is what uses the CPU time and the memory given. `*_growth` compares what each further image
costs between the two larger sizes and between the two smaller ones, so about 1 is linear. pycocotools loads the COCO
file and draws its masks, storing nothing, and every stored mask is compared with its.
"""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from pycocotools.coco import COCO

from benchmarks._inputs import write_inputs
from benchmarks._support import Cost, cost, cpu_seconds, peak_mb
from tests.harness.crowd import cpu_used
from tests.harness.deployment import Deployment

IMPORTS = {
    "photos": ("photos", "--name", "photos"),
    "coco": ("instances.json", "--dataset", "photos"),
    "captions": ("captions.csv", "--dataset", "photos"),
    "ranks": ("ranks.csv", "--dataset", "photos"),
    "zip": ("masks.zip", "--name", "masks"),
    "clicks_csv": ("clicks.csv", "--dataset", "masks"),
    "clicks_json": ("clicks.json", "--dataset", "masks"),
    "clicks_xlsx": ("clicks.xlsx", "--dataset", "masks"),
    "rank_maps": ("rank-maps", "--dataset", "masks"),
    "cots": ("cots", "--name", "cots"),
    "assr": ("assr", "--name", "assr"),
}
# These take the downloads of the dataset `photos`, which by then has a study, a task and its ground truth.
IMPORTS_OF_DOWNLOADS = {
    "archive": ("dataset.zip", "--name", "copy", "--project", "other"),
    "own_clicks": ("clicks.csv", "--dataset", "photos"),
}
DOWNLOADS = {
    "datasets/1": [
        *("dataset.zip", "images.csv", "objects.csv", "coco.json", "captions.csv", "coco-captions.json"),
        *("clicks.csv", "cursor-paths.csv", "ranks.csv", "ranks.json", "rank-maps.zip"),
    ],
    "studies/1": ["clicks.json", "participants.csv"],
    "tasks/1": ["answers.csv", "pairs.csv", "annotators.csv"],
    "ground-truths/4": ["history.csv"],
}
CHANGES = {
    "exclude": ("POST", "participants/1/exclude", None),
    "cleaning_rules": ("PATCH", "studies/1", {"fastest_ms": 200}),
    "stop_early": ("PATCH", "studies/1", {"target": "confidence"}),
    "delete_dataset": ("DELETE", "datasets/1", None),
}
MEASURABLE_SECONDS = 0.5


def measure(quick: bool) -> dict[str, float]:
    sizes = (100, 1000) if quick else (100, 2500, 10_000)
    measured = [_measure_size(size) for size in sizes]
    (usual, _), (large, figures) = measured[0], measured[-1]
    for step, (cpu_s, megabytes) in large.items():
        figures |= {f"{step}_usual_cpu_s": usual[step].cpu_s, f"{step}_cpu_s": cpu_s, f"{step}_peak_mb": megabytes}
        if not quick and (first := measured[1][0][step].cpu_s - usual[step].cpu_s) > MEASURABLE_SECONDS:
            second = cpu_s - measured[1][0][step].cpu_s
            figures[f"{step}_growth"] = second / (sizes[2] - sizes[1]) / (first / (sizes[1] - sizes[0]))
    return figures | {"web_mb": max(each.peak_mb for step, each in large.items() if not step.startswith("import_"))}


def _measure_size(count: int) -> tuple[dict[str, Cost], dict[str, float]]:
    with TemporaryDirectory() as name, Deployment(folder := Path(name)) as site:
        write_inputs(folder, count)
        site.run("migrate")
        costs = _noted(count, _imports(site, folder, IMPORTS))
        figures = {"images": count} | _compare_masks(site)
        site.run("shell", "-c", "from benchmarks._collected import collect; collect('photos')")
        [(figures["clicks"],)] = site.sql("SELECT COUNT(*) FROM clicks_click WHERE participation_id IS NOT NULL")
        return costs | _noted(count, _requests(site)), figures


def _noted(count: int, steps: Iterator[tuple[str, Cost]]) -> dict[str, Cost]:
    costs = {}
    for step, costs[step] in steps:
        print(f"{count:6} images {costs[step].cpu_s:7.2f} s {costs[step].peak_mb:6.0f} MB  {step}", file=sys.stderr)
    return costs


def _imports(site: Deployment, folder: Path, imports: dict[str, tuple[str, ...]]) -> Iterator[tuple[str, Cost]]:
    for step, (file, *options) in imports.items():
        yield f"import_{step}", cost(site, "import", folder / file, *options)
    if any(problems != "[]" for (problems,) in site.sql("SELECT summary ->> 'problems' FROM datasets_import")):
        raise RuntimeError("An import left something out.")


def _requests(site: Deployment) -> Iterator[tuple[str, Cost]]:
    """The server's peak is that of all requests so far."""
    server, downloads = site.serve("--no-workers"), site.folder / "downloads"
    downloads.mkdir()
    site.api("GET", "datasets/1")

    def asked(method: str, path: str, body: object = None, keep: Path = Path(os.devnull)) -> Cost:
        before = cpu_used(server)
        with keep.open("wb") as file:
            file.writelines(site.api(method, path, json=body, stream=True).iter_content(2**16))
        return Cost(cpu_used(server) - before, peak_mb(server))

    yield "freeze", asked("POST", "tasks/1/freeze", {"name": "Frozen"})
    for subject, files in DOWNLOADS.items():
        for file in files:
            step = re.sub(r"\W", "_", f"export_{file}")
            yield step, asked("GET", f"{subject}/export/{file}", keep=downloads / file)
    yield from _imports(site, downloads, IMPORTS_OF_DOWNLOADS)
    for step, request in CHANGES.items():
        yield step, asked(*request)


def _compare_masks(site: Deployment) -> dict[str, float]:
    stored = site.sql(
        "SELECT path, mask FROM datasets_imageobject JOIN datasets_image i ON image_id = i.id WHERE dataset_id = 1"
    )
    seconds, expected = cpu_seconds(_reference_masks, site.folder / "instances.json")
    differing = (Counter(expected) - Counter(stored)).total()
    return {"instances": len(stored), "masks_differing": differing, "pycocotools_cpu_s": seconds}


def _reference_masks(file: Path) -> list[tuple[str, str]]:
    """Equal run lengths are equal pixels."""
    with redirect_stdout(None):
        coco = COCO(file)
    runs = ((each["image_id"], coco.annToRLE(each)["counts"]) for each in coco.anns.values())
    return [(f"{image:012}", counts if isinstance(counts, str) else counts.decode()) for image, counts in runs]
