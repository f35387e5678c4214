"""Four cues and 20 selections against the plain encoder, in CPU time on one thread.

`speedup` is the lower of those at 640 × 480 (COCO) and 1920 × 1080 (COTS, enlarged). Given one field, `fps` and `dpp`
either pick the same centres, or part from the baseline at a tie, or at a patch that would cover nothing new, which
only Foveal skips. `other` counts any other parting. `largest_z` is the widest gap in a random selector's overlap or
MCD, in standard errors.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from scipy import stats

from benchmarks._support import cpu_seconds, plain_encoder, shared
from foveal import metrics, vision
from foveal.datasets.reading.images import decode_image
from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.patches import RANDOM_SELECTORS, SELECTORS

SEEDS = range(20)
TWELVE_MEGAPIXELS = """
import re, sys
from pathlib import Path
from benchmarks.encoder import encode, load
image = load(Path(sys.argv[1]), (4000, 3000))
encode(image, image[..., 0] < 240)
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def measure(quick: bool) -> dict[str, float]:
    cv2.setNumThreads(1)
    baseline = plain_encoder()
    coco, cots = sorted(shared("data/coco/images").iterdir()), sorted(shared("data/cots").glob("*/*/*_colour.jpeg"))
    small = [load(path, (640, 480)) for path in coco[:: 5 if quick else 1]]
    large = [load(path, (1920, 1080)) for path in cots[:: 40 if quick else 8]]
    encode(np.ascontiguousarray(small[0][::2, ::2]), np.ones((240, 320), bool))  # Loads the compiled loop.
    at_size = {"640x480": _race(baseline, small), "1920x1080": _race(baseline, large)}
    peak = subprocess.check_output([sys.executable, "-c", TWELVE_MEGAPIXELS, cots[0]], cwd=Path(__file__).parents[1])
    return {
        "speedup": min(figures["speedup"] for figures in at_size.values()),
        **{f"{key}_{size}": value for size, figures in at_size.items() for key, value in figures.items()},
        **_random_geometry(baseline, small[: 1 if quick else 4]),
        "peak_gb_12_megapixels": int(peak) * 1024 / 1e9,
    }


def load(path: Path, size: tuple[int, int]) -> Pixels:
    return np.asarray(cv2.resize(decode_image(path.read_bytes()), size, interpolation=cv2.INTER_CUBIC))


def encode(image: Pixels, roni: Mask) -> dict[str, Array]:
    fields = vision.cues(image, roni)
    for selector in SELECTORS:
        for field in fields.values():
            vision.select_patches(field, roni, selector=selector)
    return fields


def _race(baseline: SimpleNamespace, images: list[Pixels]) -> dict[str, float]:
    def plainly(image: Pixels, roni: Mask) -> tuple[Any, Any]:
        fields = baseline.cues(image, roni)
        return fields, baseline.selections(fields, roni)

    roni = baseline.central_roni(images[0].shape[:2])
    theirs, ours, correlations, verdicts = [], [], [], Counter()
    for image in images:
        seconds, (expected, centres) = cpu_seconds(plainly, image, roni)
        theirs.append(seconds)
        seconds, fields = cpu_seconds(encode, image, roni)
        ours.append(seconds)
        for cue, field in expected.items():
            correlations.append(np.corrcoef(field.ravel(), fields[cue].ravel())[0, 1])
            for selector in ("fps", "dpp"):
                chosen = vision.select_patches(field, roni, selector=selector)
                verdicts[_verdict(baseline, selector, field, roni, chosen, np.array(centres[selector, cue]))] += 1
    return {
        "images": len(images),
        "baseline_ms": 1000 * float(np.mean(theirs)),
        "foveal_ms": 1000 * float(np.mean(ours)),
        "speedup": sum(theirs) / sum(ours),
        "min_correlation": float(min(correlations)),
        **{f"centres_{verdict}": verdicts[verdict] for verdict in ("same", "tie", "skip", "other")},
    }


def _verdict(
    baseline: SimpleNamespace, selector: str, field: Array, roni: Mask, ours: vision.Patches, theirs: Array
) -> str:
    if np.array_equal(ours.centres, theirs):
        return "same"
    step = next(
        (index for index, pair in enumerate(zip(ours.centres, theirs, strict=False)) if any(pair[0] != pair[1])), None
    )
    if selector != "dpp" or step is None:
        return "other"
    before, after = (
        vision.Patches(theirs[:count], ours.side).counts(roni.shape)[roni] > 0 for count in (step, step + 1)
    )
    if np.array_equal(before, after):
        return "skip"
    half = ours.side // 2
    candidates = field[half:-half:half, half:-half:half][roni[half:-half:half, half:-half:half]]
    width = np.clip(baseline.correlation_length(field) / min(roni.shape), 0.05, 0.25)

    def log_determinant(centres: Array) -> float:
        ranks = stats.percentileofscore(candidates, field[tuple(centres.T)])
        unit = centres / roni.shape
        similarity = np.exp(-((unit[:, None] - unit) ** 2).sum(axis=2) / (2 * width**2))
        return 2 * (1 + baseline.gini(field)) * np.log(ranks).sum() + np.linalg.slogdet(similarity)[1]

    return (
        "tie"
        if abs(log_determinant(ours.centres[: step + 1]) - log_determinant(theirs[: step + 1])) < 1e-9
        else "other"
    )


def _random_geometry(baseline: SimpleNamespace, images: list[Pixels]) -> dict[str, float]:
    """Mean overlap and MCD over 20 seeds, on the edge cue."""
    roni, figures = baseline.central_roni(images[0].shape[:2]), {"largest_z": 0.0}
    side, fields = baseline.patch_side(roni.shape), [baseline.edge(image) for image in images]
    cases = [(field, seed) for field in fields for seed in SEEDS]
    for selector in RANDOM_SELECTORS:
        plain = getattr(baseline, selector.removesuffix("-prob"))
        centres = (plain(field, roni, side, 0.15, np.random.default_rng(seed)) for field, seed in cases)
        sides = {
            "": [vision.select_patches(field, roni, selector=selector, seed=seed) for field, seed in cases],
            "_baseline": [vision.Patches(np.array(each), side) for each in centres],
        }
        for name, metric in (("overlap", metrics.overlap), ("mcd", metrics.mean_centre_distance)):
            values = {who: np.reshape([*map(metric, each)], (len(fields), -1)) for who, each in sides.items()}
            figures |= {f"{selector}_{name}{who}": float(each.mean()) for who, each in values.items()}
            error = np.sqrt(sum(each.var(axis=1, ddof=1).mean() for each in values.values()) / len(cases))
            gap = abs(values[""].mean() - values["_baseline"].mean())
            figures["largest_z"] = max(figures["largest_z"], float(gap / error))
    return figures
