"""`foveal import` of a generated COCO dataset at three sizes, each in a new installation.

The images and then the instances file are imported by one command each, whose CPU time and peak memory are read from
the system. Cost is linear if each further image costs the same, which `*_growth` of about 1 shows. pycocotools loads
the same file and draws its masks, storing nothing, and every stored mask is compared with its.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from benchmarks._support import cpu_seconds
from tests.harness.deployment import Deployment

HEIGHT, WIDTH = 480, 640
INSTANCES_PER_IMAGE = 8
# Linux counts the memory that a process had before it started a program, so a small one starts and measures it.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def measure(quick: bool) -> dict[str, float]:
    sizes = (250, 500, 1000) if quick else (1250, 2500, 5000)
    small, middle, large = (_measure_size(size) for size in sizes)
    growth = {
        f"{key}_growth": (large[key] - middle[key]) / (2 * (middle[key] - small[key]))
        for key in ("images_cpu_s", "instances_cpu_s", "instances_peak_mb")
    }
    smaller = {
        f"{key}_at_{size}": figures[key]
        for size, figures in zip(sizes, (small, middle), strict=False)
        for key in ("images_cpu_s", "images_peak_mb", "instances_cpu_s", "instances_peak_mb")
    }
    return large | growth | smaller


def _measure_size(count: int) -> dict[str, float]:
    with TemporaryDirectory() as name, Deployment(folder := Path(name)) as deployment:
        _generate(folder, count)
        deployment.run("migrate")
        images = _cost(deployment, "import", folder / "images", "--name", "coco")
        instances = _cost(deployment, "import", folder / "instances.json", "--dataset", "coco")
        stored = deployment.sql(
            "SELECT path, mask FROM datasets_imageobject o JOIN datasets_image i ON image_id = i.id"
        )
        seconds, expected = cpu_seconds(_reference_masks, folder / "instances.json")
    return {
        "images": count,
        "instances": len(stored),
        "masks_differing": (Counter(expected) - Counter(stored)).total(),
        **dict(zip(("images_cpu_s", "images_peak_mb"), images, strict=True)),
        **dict(zip(("instances_cpu_s", "instances_peak_mb"), instances, strict=True)),
        "pycocotools_cpu_s": seconds,
    }


def _cost(deployment: Deployment, *arguments: object) -> list[float]:
    command = [sys.executable, "-c", LAUNCHER, *deployment.command, *map(os.fspath, arguments)]
    done = subprocess.run(command, env=deployment.environment, capture_output=True, text=True, check=True)
    return [float(figure) for figure in done.stdout.split()]


def _reference_masks(file: Path) -> list[tuple[str, str]]:
    """Equal run lengths are equal pixels."""
    with redirect_stdout(None):
        coco = COCO(file)
    runs = ((each["image_id"], coco.annToRLE(each)["counts"]) for each in coco.anns.values())
    return [(f"{image:012}", counts if isinstance(counts, str) else counts.decode()) for image, counts in runs]


def _generate(folder: Path, count: int) -> None:
    rng, images, annotations = np.random.default_rng(0), [], []
    (folder / "images").mkdir()
    for number in range(1, count + 1):
        images.append({"id": number, "file_name": f"{number:012}.jpg", "width": WIDTH, "height": HEIGHT})
        pixels = cv2.resize(rng.integers(0, 256, (60, 80, 3), np.uint8), (WIDTH, HEIGHT))
        cv2.imwrite(str(folder / "images" / images[-1]["file_name"]), pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])
        for _ in range(INSTANCES_PER_IMAGE):
            about = {"id": len(annotations) + 1, "image_id": number, "category_id": int(rng.integers(1, 81))}
            annotations.append(about | _instance(rng))
    categories = [{"id": number, "name": f"thing {number}"} for number in range(1, 81)]
    (folder / "instances.json").write_text(
        json.dumps({"images": images, "categories": categories, "annotations": annotations})
    )


def _instance(rng: np.random.Generator) -> dict[str, object]:
    """Mostly polygons of 25 points. One in ten has two parts, one in ten is compressed, and one in 100 is a crowd."""
    kind, polygons = rng.random(), []
    for _ in range(2 if kind > 0.9 else 1):
        turns = np.exp(1j * np.sort(rng.uniform(0, 2 * np.pi, 25))) * rng.uniform(0.6, 1, 25) * rng.uniform(8, 120)
        centre = rng.uniform(10, (WIDTH - 10, HEIGHT - 10))
        polygons.append((centre + np.column_stack([turns.real, turns.imag])).clip(0).round(2).ravel().tolist())
    if kind > 0.11:
        return {"segmentation": polygons, "iscrowd": 0}
    runs = coco_mask.frPyObjects(polygons, HEIGHT, WIDTH)[0]
    if kind > 0.01:
        return {"segmentation": runs | {"counts": runs["counts"].decode()}, "iscrowd": 0}
    changes = np.flatnonzero(np.diff(coco_mask.decode(runs).ravel("F").astype(np.int8), prepend=0, append=2))
    return {"segmentation": runs | {"counts": np.diff(changes, prepend=0).tolist()}, "iscrowd": 1}
