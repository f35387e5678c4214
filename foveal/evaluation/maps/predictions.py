"""Reading a file of predictions: a ZIP of maps named after their images, or scored COCO results."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any, cast

import orjson

from foveal.datasets.models import Dataset
from foveal.datasets.names import ImageNames, UnknownImageError, split_extension
from foveal.datasets.reading.segmentations import segmentation_mask
from foveal.datasets.reading.sources import Source
from foveal.datasets.reading.text import read_json
from foveal.platform.errors import FovealError

MAX_JSON_BYTES = 256 * 2**20
MAX_OBJECTS = 100


@dataclass
class Predictions:
    """By image path, what reads its part: a picture's file, or JSON of [score, mask] with the highest first."""

    parts: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)


def is_coco(name: str) -> bool:
    return name.lower().endswith(".json")


@contextmanager
def read_predictions(name: str, file: IO[bytes], dataset: Dataset) -> Iterator[Predictions]:
    if not name.lower().endswith((".zip", ".json")):
        raise FovealError(f"{name} must be a ZIP of maps, or a JSON file of COCO results.")
    shapes = {path: (height, width) for path, height, width in dataset.images.values_list("path", "height", "width")}
    file.seek(0)
    with Source() as source:
        if is_coco(name):
            found = _scored_objects(name, file, shapes)
        else:
            source.add_file(name, lambda: cast(IO[bytes], nullcontext(file)))
            found = _pictures(source, ImageNames(shapes))
        if not found.parts:
            named = f"It names “{found.unknown[0]}”, and" if found.unknown else "It has no map or result, and"
            raise FovealError(
                f"{name} fits no image. {named} the images have names such as “{min(shapes, default='')}”."
            )
        yield found


def _pictures(source: Source, names: ImageNames) -> Predictions:
    found, files = Predictions(), dict[str, str]()
    for file in (name for name in source.names if split_extension(name)[1]):
        try:
            path = names.find(file)
        except UnknownImageError:
            found.unknown.append(file)
            continue
        if files.setdefault(path, file) != file:
            raise FovealError(f"Both {files[path]} and {file} are maps of {path}. Upload one method at a time.")
        found.parts[path] = partial(source.read, file)
    return found


def _scored_objects(name: str, file: IO[bytes], shapes: dict[str, tuple[int, int]]) -> Predictions:
    if len(content := file.read(MAX_JSON_BYTES + 1)) > MAX_JSON_BYTES:
        raise FovealError(f"{name} is larger than the limit of {MAX_JSON_BYTES // 2**20} MB.")
    if not isinstance(results := read_json(name, content), list):
        raise FovealError(f"{name} must be a list of COCO results, each with image_id, segmentation and score.")
    names, unknown = ImageNames(shapes), dict[str, None]()
    objects: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    for number, result in enumerate(results, 1):
        try:
            image, score, segmentation = _fields(result)
            path = names.find(image)
            objects[path].append((score, segmentation_mask(segmentation, shapes[path])))
        except UnknownImageError:
            unknown[image] = None
        except FovealError as error:
            raise FovealError(f"{name}, result {number}: {error}") from error
    best = {path: sorted(each, key=lambda pair: -pair[0])[:MAX_OBJECTS] for path, each in objects.items()}
    return Predictions({path: partial(orjson.dumps, each) for path, each in best.items()}, list(unknown))


def _fields(result: Any) -> tuple[str, float, Any]:
    if lacking := [
        key for key in ("image_id", "score", "segmentation") if not isinstance(result, dict) or key not in result
    ]:
        raise FovealError(f"It has no {lacking[0]}.")
    if not isinstance(score := result["score"], int | float) or not abs(score) < 1e300:
        raise FovealError("Its score is not a number.")
    return str(result["image_id"]), float(score), result["segmentation"]
