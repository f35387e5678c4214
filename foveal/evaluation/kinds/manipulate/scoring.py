"""Every configuration on one pair of frames."""

from collections.abc import Iterator, Sequence

import numpy as np

from foveal.evaluation.files import store_artefact
from foveal.evaluation.kind import Outcome
from foveal.evaluation.kinds.manipulate.measures import Judge
from foveal.evaluation.kinds.manipulate.methods import METHODS, Edit, task_of
from foveal.evaluation.kinds.manipulate.pairs import Pair, find_pair
from foveal.evaluation.kinds.reconstruct.pictures import preview
from foveal.evaluation.models import Configuration, Run, RunImage
from foveal.vision.overlays import encode_png, shrink

MASK_SIDE = 960
NO_PAIR = "Neither neighbouring frame is this one less a masked object, so it is no S2."
NO_TARGET = "No object lies under SaRa's first cell, so there is nothing to remove."


def score_pair(run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
    if (pair := find_pair(run, entry)) is None:
        yield from (Outcome(each, {}, {"note": NO_PAIR}) for each in configurations)
        return
    judges = {"inpainting": Judge(pair, adding=False), "blending": Judge(pair, adding=True)}
    about = {"s1": pair.s1.image.pk, "object": pair.newest.pk, "label": pair.newest.label}
    if pair.increment.is_doubtful:
        about["doubtful"] = f"{pair.increment.explained:.0%}"
    for each in configurations:
        method = METHODS[each.method]
        if (edit := method.function(pair, **method.arguments(each.parameters))) is None:
            yield Outcome(each, {"newest_removed": 0}, about | {"note": NO_TARGET})
            continue
        values = {"seconds": edit.seconds, "object_area": pair.newest.area / pair.mask.size, **edit.values}
        if judge := judges.get(task_of(each.method)):
            values |= judge.measure(edit.pixels)
        pictures = {
            "picture": store_artefact(run, preview(edit.pixels), "jpg"),
            "mask": store_artefact(run, _mask_picture(pair, edit), "png"),
        }
        yield Outcome(each, values, {**about, **edit.detail, **pictures})


def _mask_picture(pair: Pair, edit: Edit) -> bytes:
    """White for the new object, and grey for whatever else the method could change."""
    region, newest = (shrink(mask.view(np.uint8), MASK_SIDE) for mask in (edit.region, pair.mask))
    return encode_png(region * (128 + 127 * newest))
