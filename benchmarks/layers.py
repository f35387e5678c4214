"""Depth layers from a box around each masked object of COTS Part 2, against GrabCut on the whole depth map."""

import cv2
import numpy as np

from benchmarks._support import cpu_seconds, shared
from foveal.datasets.reading.images import decode_depth, decode_image
from foveal.vision.layers import cut_out, split_layers
from foveal.vision.windows import window_of

BOX_MARGIN = 10


def plain(image, depth, box):
    labels, models = np.zeros(depth.shape, np.uint8), np.zeros((2, 1, 65))
    cv2.grabCut(np.dstack([depth] * 3), labels, box, *models, 1, cv2.GC_INIT_WITH_RECT)
    mask = labels & 1 > 0
    for value in np.unique(depth[mask]):
        cv2.bitwise_and(image, image, mask=(mask & (depth == value)).view(np.uint8))
    return mask


def ours(image, depth, box):
    if (mask := cut_out(depth, box)).any():
        layers = split_layers(depth, mask)
        for layer in range(len(layers)):
            layers.colours(layer, image)
    return mask


def measure(quick: bool) -> dict[str, float]:
    cv2.setNumThreads(1)
    rows = []
    for path in sorted(shared("data/cots").glob("Part 2*/*/masks/*.png"))[:: 4 if quick else 1]:
        stem = path.parent.parent / path.name.partition("_colour")[0].rpartition("_")[2]
        image = decode_image(stem.with_name(f"{stem.name}_colour.jpeg").read_bytes())
        depth = decode_depth(stem.with_name(f"{stem.name}_depth8.png").read_bytes())
        truth = decode_depth(path.read_bytes()) > 127
        window = window_of(truth, BOX_MARGIN)
        box = (window[1].start, window[0].start, *truth[window].shape[::-1])
        timings = (cpu_seconds(method, image, depth, box) for method in (plain, ours))
        rows.append([(seconds, (mask & truth).sum() / (mask | truth).sum()) for seconds, mask in timings])
    (plain_seconds, plain_iou), (seconds, iou) = np.mean(rows, axis=0).tolist()
    return {
        "objects": len(rows),
        "plain_ms": 1000 * plain_seconds,
        "layers_ms": 1000 * seconds,
        "slowest_layers_ms": 1000 * max(row[1][0] for row in rows),
        "speedup": plain_seconds / seconds,
        "plain_iou": plain_iou,
        "iou": iou,
    }
