"""The worker's side of a proposal. Images are prepared in a second thread, so that clicks never wait for one."""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from foveal.annotations.proposals.embeddings import embedding_entry, sam_embedding
from foveal.datasets.models import Image
from foveal.platform.errors import FovealError
from foveal.vision.masks import encode_mask
from foveal.vision.models import sam
from foveal.workers.priority import give_way

# Someone who leafs through images should not have to wait for all those that they have left.
WANTED_SECONDS = 10

_encoder = ThreadPoolExecutor(1, initializer=give_way)
_preparations: dict[int, Future[None]] = {}
_asked_at: dict[int, float] = {}


def prepare(image_id: int) -> bool:
    return _is_ready(_image(image_id))


def propose(image_id: int, points: list[list[float]], box: list[float] | None) -> tuple[str, float] | None:
    if not _is_ready(image := _image(image_id)):
        return None
    mask, score = sam.ROLE.load().propose(sam_embedding(image, sam.ROLE.find()), image.shape, points=points, box=box)
    if not mask.any():
        raise FovealError("No object was found there. Try another point, or a box.")
    return encode_mask(mask), score


def _image(image_id: int) -> Image:
    return Image.objects.select_related("dataset").get(pk=image_id)


def _is_ready(image: Image) -> bool:
    if image.pk in _preparations and _preparations[image.pk].done():
        del _asked_at[image.pk]
        _preparations.pop(image.pk).result()
    if sam.ROLE.allowed()[0] in sam.ROLE.loaded and embedding_entry(image, sam.ROLE.find()).exists():
        return True
    _asked_at[image.pk] = time.monotonic()
    if image.pk not in _preparations:
        _preparations[image.pk] = _encoder.submit(_prepare, image)
    return False


def _prepare(image: Image) -> None:
    if time.monotonic() - _asked_at[image.pk] < WANTED_SECONDS:
        sam.ROLE.load()
        sam_embedding(image, sam.ROLE.find())
