"""Several people's outlines of one object. Masks are COCO's compressed run lengths."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pycocotools import mask as coco

from foveal.vision.arrays import Array
from foveal.vision.masks import decode_mask, encode_mask

Rule = Literal["all", "majority"]


def combine_outlines(outlines: Sequence[str], shape: tuple[int, int], *, rule: Rule = "all") -> str:
    """The pixels that all outlines hold (Seychell 2021), or that more than half of them do.

    >>> outlines = [encode_mask(np.array([row], bool)) for row in ([1, 1, 0], [1, 1, 1], [1, 0, 0])]
    >>> decode_mask(combine_outlines(outlines, (1, 3), rule="majority"), (1, 3)).tolist()
    [[True, True, False]]
    """
    if rule == "all" or len(outlines) < 3:
        return str(coco.merge(_sized(outlines, shape), intersect=True)["counts"].decode())
    votes = np.zeros(shape, np.uint16, order="F")
    for outline in outlines:
        votes += decode_mask(outline, shape)
    return encode_mask(votes > len(outlines) // 2)


def outline_ious(outlines: Sequence[str], shape: tuple[int, int]) -> Array:
    """The IoU of every pair, as a square table."""
    sized = _sized(outlines, shape)
    return np.asarray(coco.iou(sized, sized, [0] * len(sized))).reshape(len(sized), len(sized))


def _sized(outlines: Sequence[str], shape: tuple[int, int]) -> list[dict[str, object]]:
    return [{"size": list(shape), "counts": outline.encode()} for outline in outlines]
