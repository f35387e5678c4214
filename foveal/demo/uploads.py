"""Two toy methods, whose predictions are uploaded as those of a researcher's own would be."""

import io
import json
import zipfile

import cv2
import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from foveal.datasets.files import read_pixels
from foveal.datasets.models import Dataset, ImageObject
from foveal.vision.overlays import encode_png, shrink

RANK_BY_LABEL = {"face": 4, "eye": 4, "person": 3, "nose": 3}


def faces_first(dataset: Dataset) -> SimpleUploadedFile:
    ranks: dict[str, dict[str, int]] = {}
    for path, label in ImageObject.objects.filter(image__dataset=dataset).values_list("image__path", "label"):
        ranks.setdefault(path, {})[label] = RANK_BY_LABEL.get(label, 2)
    return SimpleUploadedFile("faces-first.json", json.dumps(ranks).encode())


def colour_contrast(dataset: Dataset) -> SimpleUploadedFile:
    """Maps of how far each place is from its image's mean colour."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for image in dataset.images.all():
            lab = cv2.cvtColor(cv2.GaussianBlur(shrink(read_pixels(image), 128), (0, 0), 2), cv2.COLOR_RGB2LAB)
            distance = np.linalg.norm(lab - lab.mean(axis=(0, 1)), axis=2)
            archive.writestr(f"{image.path}.png", encode_png(np.asarray(255 * distance / distance.max(), np.uint8)))
    return SimpleUploadedFile("colour-contrast.zip", content.getvalue())
