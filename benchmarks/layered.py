"""`layered` against the patch scheme and plain AVIF, on the COCO images whose largest object fills 3% or more.

On each image, `layered` and AVIF get at most the bytes that `fps+edge` takes. `default` is `foveal encode` without
`--bytes`, and `capped` gives every image the same limit.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks._support import cpu_seconds, shared
from foveal import metrics, vision
from foveal.vision import codec
from foveal.vision.arrays import Mask, Pixels
from foveal.vision.codec.plain import decode_plain, encode_plain
from foveal.vision.models.checkpoints import locate
from foveal.vision.models.perceptual import Perceptual
from tests.reconstruct.checkpoints import real_alexnet
from tests.reconstruct.coco import images_with_regions

CAP = 12_531


def measure(quick: bool) -> dict[str, float]:
    shared("data/coco")
    cv2.setNumThreads(1)
    with TemporaryDirectory() as folder:
        lpips = Perceptual(locate(str(real_alexnet(Path(folder)))))
    figures = defaultdict(list)
    for image, roi, caption in images_with_regions(least_share=0.03):
        distance = lpips.distance_from(image)
        for prefix, encode_seconds, content in _encodings(image, roi, caption, quick):
            decode_seconds, copy = cpu_seconds(decode_plain if prefix == "avif_" else codec.decode, content)
            values = {
                "pf": metrics.perceptual_fidelity(distance(copy)),
                "bytes": len(content),
                "roi_psnr": metrics.psnr(image, copy, roi),
                "psnr": metrics.psnr(image, copy),
                "encode_seconds": encode_seconds,
                "decode_seconds": decode_seconds,
            }
            for key, value in values.items():
                figures[prefix + key].append(value)
    means = {key: float(np.mean(values)) for key, values in figures.items()}
    return {"images": len(figures["pf"]), "slowest_decode_seconds": max(figures["decode_seconds"])} | means


def _encodings(image: Pixels, roi: Mask, caption: str, quick: bool) -> Iterator[tuple[str, float, bytes]]:
    def patchwork() -> bytes:
        patches = vision.select_patches(vision.cues(image, ~roi, names=["edge"])["edge"], ~roi)
        return codec.encode_patches(image, roi, patches, caption)

    seconds, patches = cpu_seconds(patchwork)
    yield "", *cpu_seconds(codec.encode_layered, image, roi, max_bytes=len(patches))
    yield "patches_", seconds, patches
    yield "avif_", *cpu_seconds(encode_plain, image, "avif", len(patches))
    if not quick:
        yield "no_grain_", *cpu_seconds(codec.encode_layered, image, roi, max_bytes=len(patches), grain=False)
        yield "default_", *cpu_seconds(codec.encode_layered, image, roi)
        yield "capped_", *cpu_seconds(codec.encode_layered, image, roi, max_bytes=CAP)
