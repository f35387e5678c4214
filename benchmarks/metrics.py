"""Mask metrics against PySODMetrics and map metrics against pysaliency: Itti's maps of COTS, on one thread.

Foveal's times include preparing each mask, blurring the clicks and information gain. pysaliency is spared all three.
"""

import cv2
import numpy as np

from benchmarks._data import datasets_of
from benchmarks._peers import py_sod_metrics, pysaliency_scores
from benchmarks._support import cpu_seconds
from foveal import metrics, vision
from foveal.vision.masks import decode_mask


def measure(quick: bool) -> dict[str, float]:
    cv2.setNumThreads(1)
    with datasets_of("cots") as (dataset,):
        from foveal.annotations.clicks.queries import points_of, valid_clicks
        from foveal.datasets.files import read_pixels

        images = list(dataset.images.order_by("path"))[:: 2 if quick else 1]
        maps = [vision.itti(read_pixels(image)) for image in images]
        points = [points_of(valid_clicks().filter(image=image)) for image in images]
        masks = [[decode_mask(each.mask, image.shape) for each in image.image_objects.all()] for image in images]
    pairs = [
        (cv2.convertScaleAbs(field), np.any(each, axis=0)) for field, each in zip(maps, masks, strict=True) if each
    ]
    clicked = [index for index, each in enumerate(points) if len(each)]
    return _masks(pairs) | _maps([maps[index] for index in clicked], [points[index] for index in clicked])


def _masks(pairs: list[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    py_sod_metrics(*pairs[0])
    theirs, expected = cpu_seconds(lambda: [py_sod_metrics(*pair) for pair in pairs])
    ours, found = cpu_seconds(lambda: [metrics.SalientMask(mask).score(grey) for grey, mask in pairs])
    errors = [
        np.abs(value - (each.values | {"curves": np.array(each[1:])})[key]).max()
        for each, reference in zip(found, expected, strict=True)
        for key, value in reference.items()
    ]
    return _figures("sod", len(pairs), theirs, ours, errors)


def _maps(maps: list[np.ndarray], points: list[np.ndarray]) -> dict[str, float]:
    def score(index: int) -> dict[str, float]:
        others = np.concatenate(points[:index] + points[index + 1 :])
        return metrics.Fixations(points[index], maps[index].shape, others=others).score(maps[index])

    densities = [vision.density(each, field.shape) for each, field in zip(points, maps, strict=True)]
    pysaliency_scores(maps[:2], points[:2], densities[:2])  # It compiles on first use.
    theirs, expected = cpu_seconds(pysaliency_scores, maps, points, densities)
    ours, found = cpu_seconds(lambda: [score(index) for index in range(len(maps))])
    errors = [np.abs(values - [each[key] for each in found]).max() for key, values in expected.items()]
    return _figures("map", len(maps), theirs, ours, errors)


def _figures(name: str, count: int, theirs: float, ours: float, errors: list[float]) -> dict[str, float]:
    return {
        f"{name}_images": count,
        f"{name}_baseline_ms": 1000 * theirs / count,
        f"{name}_ms": 1000 * ours / count,
        f"{name}_speedup": theirs / ours,
        f"{name}_max_difference": float(max(errors)),
    }
