"""Several people's outlines of one object. Masks are COCO's compressed run lengths."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from foveal.vision.masks import decode_mask, encode_mask, merge_masks

Rule = Literal["all", "majority"]


def combine_outlines(outlines: Sequence[str], shape: tuple[int, int], *, rule: Rule = "all") -> str:
    """The pixels that all outlines hold (Seychell 2021), or that more than half of them do.

    >>> outlines = [encode_mask(np.array([row], bool)) for row in ([1, 1, 0], [1, 1, 1], [1, 0, 0])]
    >>> decode_mask(combine_outlines(outlines, (1, 3), rule="majority"), (1, 3)).tolist()
    [[True, True, False]]
    """
    if rule == "all" or len(outlines) < 3:
        return merge_masks(outlines, shape, intersect=True)
    votes = np.zeros(shape, np.uint16, order="F")
    for outline in outlines:
        votes += decode_mask(outline, shape)
    return encode_mask(votes > len(outlines) // 2)
