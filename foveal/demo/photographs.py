"""The example dataset: photographs that scikit-image ships, with rough, model-labelled outlines."""

import json
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import PIL.Image
from skimage import data

from foveal.datasets.importing.service import import_path
from foveal.datasets.models import Dataset, ObjectSet
from foveal.datasets.objects import Shape, change_objects
from foveal.demo.names import PHOTOGRAPHS
from foveal.platform.models import Project
from foveal.vision.arrays import Mask
from foveal.vision.masks import encode_mask

CREDITS = (
    "Photographs from scikit-image: astronaut (NASA) and rocket (SpaceX), public domain; coffee (Rachel Michetti), "
    "cat (Stéfan van der Walt) and photographer (Lav Varshney), CC0; motorcycle and its depth from the Middlebury 2014 "
    "stereo benchmark (Scharstein and others). The outlines are model-labelled."
)
# By image: a label, how strongly it draws simulated attention, and a polygon.
OUTLINES: dict[str, list[tuple[str, int, list[int]]]] = json.loads(
    (files("foveal.demo") / "outlines.json").read_bytes()
)


def polygon_mask(polygon: list[int], shape: tuple[int, int]) -> Mask:
    return cv2.fillPoly(np.zeros(shape, np.uint8), [np.reshape(polygon, (-1, 2)).astype(np.int32)], [1]) > 0


def import_photographs(project: Project) -> Dataset:
    with TemporaryDirectory() as folder:
        _write_photographs(Path(folder))
        import_path(project=project, name=PHOTOGRAPHS, path=Path(folder), quiet=True)
    project.datasets.update(description=CREDITS)
    dataset = project.datasets.get()
    shapes = {
        image.pk: [
            Shape(label, encode_mask(polygon_mask(polygon, image.shape))) for label, _, polygon in OUTLINES[image.path]
        ]
        for image in dataset.images.all()
    }
    change_objects(
        object_set=dataset.object_sets.create(name="model-labelled", origin=ObjectSet.Origin.IMPORTED), add=shapes
    )
    return dataset


def _write_photographs(folder: Path) -> None:
    loaders = {
        "astronaut": "astronaut",
        "cat": "chelsea",
        "coffee": "coffee",
        "photographer": "camera",
        "rocket": "rocket",
    }
    pictures = {name: getattr(data, loader)() for name, loader in loaders.items()}
    pictures["motorcycle"], _, disparity = data.stereo_motorcycle()  # type: ignore[no-untyped-call]
    # Distance is inversely proportional to disparity, and its scale does not matter here.
    pictures["motorcycle_depth"] = np.nan_to_num(100_000 / disparity).astype(np.uint16)
    for name, pixels in pictures.items():
        PIL.Image.fromarray(pixels).save(folder / f"{name}.png", compress_level=1)
