"""Matching a file of predicted ranks to known images. Needs no database."""

from collections.abc import Iterable
from typing import NamedTuple

from foveal.datasets.names import ImageNames, UnknownImageError
from foveal.datasets.reading.ranks import Ranks, read_ranks
from foveal.platform.errors import FovealError


class Predictions(NamedTuple):
    ranks: Ranks
    unknown: list[str]
    """The names in the file that fit no image."""


def read_predictions(name: str, content: bytes, paths: Iterable[str]) -> Predictions:
    names, found = ImageNames(paths), Predictions({}, [])
    for image, ranks in read_ranks(name, content).items():
        try:
            path = names.find(image)
        except UnknownImageError:
            found.unknown.append(image)
            continue
        if found.ranks.setdefault(path, ranks) != ranks:
            raise FovealError(f"{name} ranks the image {path} twice, under different names. Keep one.")
    if not found.ranks:
        example = f" Its first is “{found.unknown[0]}”." if found.unknown else ""
        raise FovealError(f"{name} names none of the images that are to be scored.{example}")
    return found
