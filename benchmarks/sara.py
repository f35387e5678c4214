"""All of `vision.sara` against the baseline's saliency map alone, on COTS's 1280 × 720 images and one thread."""

import cv2
import numpy as np

from benchmarks._support import cpu_seconds, plain_encoder, shared
from foveal import vision
from foveal.datasets.reading.images import decode_image


def measure(quick: bool) -> dict[str, float]:
    cv2.setNumThreads(1)
    baseline = plain_encoder()
    paths = sorted(shared("data/cots").glob("*/*/*_colour.jpeg"))[:: 3 if quick else 1]
    theirs, ours, correlations = [], [], []
    for path in paths:
        image = decode_image(path.read_bytes())
        seconds, expected = cpu_seconds(baseline.saliency, image)
        theirs.append(seconds)
        ours.append(cpu_seconds(lambda image: vision.sara(image).ranks, image)[0])
        correlations.append(np.corrcoef(expected.ravel(), vision.itti(image).ravel())[0, 1])
    return {
        "images": len(paths),
        "baseline_ms": 1000 * float(np.mean(theirs)),
        "sara_ms": 1000 * float(np.mean(ours)),
        "speedup": sum(theirs) / sum(ours),
        "min_correlation": float(min(correlations)),
    }
