"""A run's uploaded method."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
import orjson

from foveal.datasets.models import Image
from foveal.datasets.reading.grey_maps import decode_map, decode_rank_map
from foveal.evaluation.declarations import Parameter
from foveal.evaluation.files import open_upload
from foveal.evaluation.maps.predictions import is_coco, read_predictions
from foveal.evaluation.models import Run
from foveal.evaluation.stages import PinStage
from foveal.platform.errors import FovealError
from foveal.platform.storage import read_file, write_file
from foveal.vision.arrays import Array, Mask
from foveal.vision.masks import decode_mask
from foveal.vision.ordering import rank_levels

PREDICTIONS = Parameter(
    "predictions",
    "",
    "To score your own method: a ZIP of grey maps named after their images, or a JSON file of scored COCO results.",
    upload=True,
)
METHOD_NAME = Parameter("method_name", "", "What to call the uploaded method. The default is the file's name.")
PARAMETERS = (PREDICTIONS, METHOD_NAME)


class MissingPredictionError(FovealError):
    """The image then gets the worst value of each metric, so that leaving it out gains nothing."""


def method_name(parameters: Mapping[str, Any]) -> str:
    return (
        " ".join((parameters["method_name"] or parameters["predictions"].rpartition(".")[0]).split())[:80] or "uploaded"
    )


class UnpackUpload(PinStage):
    """Files each image's part under the image's id, so that the upload is parsed once."""

    title, key = "Reading the predictions", "upload"

    def work(self) -> dict[str, Any]:
        name, ids = self.run.parameters["predictions"], dict(self.run.entries.values_list("image__path", "image"))
        with open_upload(self.run, "predictions") as file, read_predictions(name, file, self.run.dataset) as found:
            for path in ids.keys() & found.parts.keys():
                write_file(_part_name(self.run, ids[path]), found.parts[path]())
        return {"file": name, "unknown": len(found.unknown), "unknown_examples": found.unknown[:5]}


def _part_name(run: Run, image_id: int) -> str:
    return f"{run.folder}/predictions/{image_id}"


def uploaded_part(run: Run, image: Image) -> bytes:
    try:
        return read_file(_part_name(run, image.pk))
    except FileNotFoundError as error:
        raise MissingPredictionError("The file has no prediction for it.") from error


def _scored_masks(run: Run, image: Image) -> list[tuple[float, Mask]]:
    objects = orjson.loads(uploaded_part(run, image))
    return [(score, np.ascontiguousarray(decode_mask(mask, image.shape))) for score, mask in objects]


def uploaded_map(run: Run, image: Image) -> Array:
    """Scored objects are painted with their scores."""
    if is_coco(run.parameters["predictions"]):
        objects, painted = _scored_masks(run, image), np.zeros(image.shape, np.float32)
        low, high = min(objects[-1][0], 0), objects[0][0]
        for score, mask in reversed(objects):
            painted[mask] = 255 * (score - low) / (high - low) if high > low else 255
        return painted
    try:
        return cv2.resize(decode_map(uploaded_part(run, image)), image.shape[::-1], interpolation=cv2.INTER_LINEAR)
    except FovealError as error:
        raise MissingPredictionError(str(error)) from error


def uploaded_order(run: Run, image: Image) -> tuple[list[Mask], Array | None]:
    """The predicted objects, most salient first, and the rank map if they came as one."""
    if is_coco(run.parameters["predictions"]):
        return [mask for _, mask in _scored_masks(run, image)], None
    try:
        ranks = decode_rank_map(uploaded_part(run, image))
    except FovealError as error:
        raise MissingPredictionError(str(error)) from error
    ranks = cv2.resize(ranks, image.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return [ranks == level for level in rank_levels(ranks)], ranks
