"""Everything that a predict run made, as one ZIP."""

from collections.abc import Iterator

import numpy as np
import orjson

from foveal.datasets.zips import zip_stream
from foveal.evaluation.files import read_artefact
from foveal.evaluation.models import Run
from foveal.platform.exports import register_export
from foveal.vision.masks import decode_mask
from foveal.vision.overlays import encode_png


def _files(run: Run) -> Iterator[tuple[str, bytes]]:
    for configuration in run.configurations.all():
        index, folder = {}, configuration.method
        for result in configuration.results.select_related("image").order_by("image__path").iterator(100):
            image, detail = result.image, result.detail
            yield f"{folder}/maps/{image.path}.png", read_artefact(run, detail["grey"])
            yield f"{folder}/rois/{image.path}.png", encode_png(decode_mask(detail["roi"], image.shape) * np.uint8(255))
            index[image.path] = {"grid_ranks": detail["ranks"], "objects": detail["objects"]}
        yield f"{folder}/ranks.json", orjson.dumps({"simulated": run.simulated, "images": index})


register_export(
    Run,
    "maps",
    "Maps, regions and ranks",
    {"zip": lambda run: zip_stream(_files(run))},
    lambda run: run.kind == "predict",
)
