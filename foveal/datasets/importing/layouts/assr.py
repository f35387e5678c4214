"""The ASSR dataset (Siris, Jiao, Tam, Xie and Lau, CVPR 2020): objects, and the order in which they draw attention."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from foveal.datasets.importing.catalogue import Catalogue, and_more
from foveal.datasets.importing.records import Contents, ObjectFile, OrderFile
from foveal.datasets.names import normal_name
from foveal.datasets.objects import Shape
from foveal.datasets.reading.segmentations import segmentation_mask
from foveal.datasets.reading.sources import Source
from foveal.datasets.reading.text import as_text, read_json
from foveal.platform.errors import FovealError

OBJECTS = re.compile(r"(?P<root>.*/|)obj_seg_data_(?P<split>[^/]+)\.json", re.IGNORECASE)
ORDER = re.compile(r"(?P<root>.*/|)rank_order/(?P<split>[^/]+)/(?P<id>[^/]+)\.json", re.IGNORECASE)
RANK_MAP = re.compile(r"(?P<root>.*/|)gt/[^/]+/[^/]+\.png", re.IGNORECASE)
SALIENT_ABOVE = 0.5


def claim(source: Source, contents: Contents) -> None:
    """The images are left to the plain layout."""
    splits = list(filter(None, map(OBJECTS.fullmatch, contents.unclaimed)))
    orders = list(filter(None, map(ORDER.fullmatch, contents.unclaimed)))
    if not splits and not orders:
        return
    contents.layouts.append("ASSR")
    roots = {match["root"] for match in splits + orders}
    maps = [match.string for match in map(RANK_MAP.fullmatch, contents.unclaimed) if match and match["root"] in roots]
    contents.claim(*maps, *(match.string for match in splits + orders))
    if maps:
        contents.notes.append(f"{and_more(maps)}: Not read, since rank maps are painted from the objects' order.")
    by_image = {(match["root"], match["split"], match["id"]): match.string for match in orders}
    contents.readers.append(partial(_read, source, splits, by_image))


def _read(
    source: Source,
    splits: Sequence[re.Match[str]],
    order_files: Mapping[tuple[str, str, str], str],
    catalogue: Catalogue,
) -> Iterator[ObjectFile | OrderFile]:
    unread, left_out = dict(order_files), defaultdict(list)
    shapes, orders = {}, {}
    for split in splits:
        entries = _entries(split.string, source)
        paths = catalogue.resolve(split.string, entries)
        for name, segmentations in entries.items():
            order_file = unread.pop((split["root"], split["split"], name.rpartition("/")[2]), None)
            if (path := paths.get(name)) is None:
                continue
            try:
                masks = [segmentation_mask(each, catalogue.shapes[path]) for each in segmentations]
                shapes[path] = [Shape(f"object_{number}", mask) for number, mask in enumerate(masks, 1)]
                if order_file is None:
                    raise FovealError("It has no file in rank_order, so its objects have no order.")
                orders[path] = _ordered(shapes[path], order_file, source)
            except FovealError as error:
                left_out[str(error)].append(f"{split.string}, image {name}")
    if unread:
        left_out["No obj_seg_data file lists this image's objects."] += unread.values()
    catalogue.leave_out(left_out)
    if shapes:
        yield ObjectFile("ASSR", shapes)
    if orders:
        yield OrderFile("ASSR", orders)


def _entries(name: str, source: Source) -> dict[str, list[Any]]:
    try:
        return {
            normal_name(as_text(entry["img"])): [each["segmentation"] for each in entry["object_data"]]
            for entry in read_json(name, source.read(name))
        }
    except (KeyError, TypeError) as error:
        raise FovealError(f"{name} must be a list of img and object_data, each with a segmentation.") from error


def _ordered(shapes: Sequence[Shape], name: str, source: Source) -> list[Shape]:
    try:
        scores = [float(score) for score in read_json(name, source.read(name))["rank_order"]]
    except (KeyError, TypeError, ValueError) as error:
        raise FovealError(f"{name} has no list of numbers under rank_order.") from error
    if len(scores) != len(shapes):
        raise FovealError(f"It has {len(shapes)} objects, but {name} ranks {len(scores)}.")
    salient = [index for index, score in enumerate(scores) if score > SALIENT_ABOVE]
    return [shapes[index] for index in sorted(salient, key=lambda index: -scores[index])]
