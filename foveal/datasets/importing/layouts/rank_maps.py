"""Rank maps as ground truth: a grey picture per image, with one level per object and the first brightest."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import Contents, ObjectFile, OrderFile
from foveal.datasets.names import split_extension
from foveal.datasets.objects import Shape
from foveal.datasets.reading.grey_maps import decode_rank_map
from foveal.datasets.reading.sources import Source
from foveal.platform.errors import FovealError
from foveal.vision.masks import encode_mask
from foveal.vision.ordering import rank_levels

NAME = "rank maps"
RANK_MAP = re.compile(r"(.*/)?rank[_\- ]?maps?/(?P<inside>.+)|(?P<beside>.+)[_\-. ]rank[_\- ]?map", re.IGNORECASE)


def claim(source: Source, contents: Contents) -> None:
    stems = {name: stem for name in contents.unclaimed for stem, extension in [split_extension(name)] if extension}
    matches = {name: match for name, stem in stems.items() if (match := RANK_MAP.fullmatch(stem))}
    if images := {name: match["inside"] or match["beside"] for name, match in matches.items()}:
        contents.layouts.append("Rank maps")
        contents.claim(*images)
        contents.readers.append(partial(_read, source, images))


def _read(source: Source, images: Mapping[str, str], catalogue: Catalogue) -> Iterator[ObjectFile | OrderFile]:
    """`images` has the name of each file's image."""
    files = {image: file for file, image in images.items()}
    paths = catalogue.resolve(min(images), files, files.__getitem__)
    orders, left_out = dict[str, list[Shape]](), defaultdict(list)
    for file, image in images.items():
        try:
            if (path := paths.get(image)) in orders:
                raise FovealError("Its image has another rank map.")
            if path:
                orders[path] = _ordered(source.read(file), catalogue.shapes[path])
        except FovealError as error:
            left_out[str(error)].append(file)
    catalogue.leave_out(left_out)
    if orders:
        yield ObjectFile(NAME, orders)
        yield OrderFile(NAME, orders)


def _ordered(content: bytes, shape: tuple[int, int]) -> list[Shape]:
    if (ranks := decode_rank_map(content)).shape != shape:
        raise FovealError("The rank map and its image differ in size.")
    return [Shape(f"object_{place}", encode_mask(ranks == level)) for place, level in enumerate(rank_levels(ranks), 1)]
