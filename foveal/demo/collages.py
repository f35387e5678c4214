"""Incremental scenes, composed by pasting the photographs' objects on a blurred backdrop."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from foveal.datasets.files import read_pixels
from foveal.datasets.importing.service import import_path
from foveal.datasets.models import Dataset, ImageObject
from foveal.demo.names import COLLAGES
from foveal.vision.arrays import Mask, Pixels
from foveal.vision.editing import blend_plain
from foveal.vision.masks import decode_mask
from foveal.vision.overlays import encode_png, shrink
from foveal.vision.windows import window_of

WIDTH, HEIGHT = 320, 200
# By backdrop: each object's label, longer side and top left corner, in the order of their arrival.
SCENES = {
    "rocket": (("helmet", 60, (25, 115)), ("cup", 90, (125, 60))),
    "cat": (("camera", 50, (240, 30)), ("motorcycle", 150, (60, 60))),
}


def import_collages(dataset: Dataset) -> None:
    with TemporaryDirectory() as folder:
        for name, picture in _files(dataset):
            Path(folder, f"{name}.png").write_bytes(encode_png(picture))
        import_path(project=dataset.project, name=COLLAGES, path=Path(folder), quiet=True)
    scenes = dataset.project.datasets.get(name=COLLAGES)
    scenes.description = f"Collages, and not photographs of real scenes. {dataset.description}"
    scenes.save()


def _files(dataset: Dataset) -> Iterator[tuple[str, Pixels]]:
    for scene, arrivals in SCENES.items():
        backdrop = cv2.resize(read_pixels(dataset.images.get(path=scene)), (WIDTH, HEIGHT))
        frame, masks = np.asarray(cv2.GaussianBlur(backdrop, (0, 0), 5), np.uint8), {}
        yield f"{scene}_frame0", frame
        for number, (label, side, corner) in enumerate(arrivals, 1):
            pixels, masks[label] = _placed(
                ImageObject.objects.filter(image__dataset=dataset, label=label)[0], side, corner
            )
            # A shadow outside the mask is what region growing is for.
            shadow = cv2.GaussianBlur(np.roll(masks[label], 3, axis=0).astype(np.float32), (0, 0), 3)
            frame = blend_plain(pixels, masks[label], (frame * (1 - 0.7 * shadow[..., None])).astype(np.uint8))
            yield f"{scene}_frame{number}", frame
            yield from ((f"{scene}_frame{number}_mask_{name}", mask * np.uint8(255)) for name, mask in masks.items())


def _placed(source: ImageObject, side: int, corner: tuple[int, int]) -> tuple[Pixels, Mask]:
    mask = decode_mask(source.mask, source.image.shape)
    cut = shrink(np.dstack([read_pixels(source.image), mask])[window_of(mask)], side)
    (x, y), canvas = corner, np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    canvas[y : y + cut.shape[0], x : x + cut.shape[1]] = cut
    return canvas[..., :3], canvas[..., 3] > 0
