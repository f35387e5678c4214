"""Removing one object from any image, and ranking it before and after."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django import forms

from foveal.datasets.files import read_depth, read_pixels
from foveal.datasets.models import Image, ImageObject
from foveal.evaluation.kinds.manipulate.choosing import ObjectField, objects_of
from foveal.evaluation.kinds.reconstruct.pictures import preview
from foveal.platform.errors import FovealError
from foveal.platform.forms import cleaned
from foveal.vision import Grid, editing, sara
from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.masks import decode_mask
from foveal.vision.ordering import cell_ranks_of, order_by
from foveal.workers.cache import Arrays, CacheEntry

GRID = 9
HOLE_SIDE = 512  # Someone is waiting, and inpainting's time grows with the hole's area.
NO_OBJECTS = "This needs an object to remove, and the image has none. Import masks, draw them, or start a segment run."


class WhatIfForm(forms.Form):
    def __init__(self, image: Image, data: Any) -> None:
        """Whatever `data` leaves out has its default. The default object is the largest."""
        largest = objects_of(image).first()
        if largest is None:
            raise FovealError(NO_OBJECTS)
        defaults = {"object": largest.pk, "method": "telea", "growing": editing.GROWING, "depth": "true"}
        super().__init__({name: str(data.get(name, value)).lower() for name, value in defaults.items()})
        self.image = image
        self.fields = {
            "object": ObjectField(image, empty_label=None),
            "method": forms.ChoiceField(choices=[("telea", "Telea"), ("navier-stokes", "Navier–Stokes")]),
            "growing": forms.IntegerField(min_value=0, max_value=100, help_text="Pixels removed around the mask."),
            "depth": forms.TypedChoiceField(
                label="Rank with depth", choices=[("true", "Yes"), ("false", "No")], coerce="true".__eq__
            ),
        }
        if not image.has_depth:
            self.fields["depth"].widget = forms.HiddenInput()

    def what_if(self) -> "WhatIf":
        values = cleaned(self)
        if min(self.image.shape) < GRID:
            raise FovealError(f"Ranking needs an image of at least {GRID} × {GRID} pixels.")
        with_depth = values["depth"] and self.image.has_depth
        return WhatIf(self.image, values["object"], values["method"], values["growing"], with_depth)


@dataclass(frozen=True)
class WhatIf:
    image: Image
    removed: ImageObject
    method: str
    growing: int
    with_depth: bool

    @cached_property
    def holes(self) -> Mask:
        return editing.grow(decode_mask(self.removed.mask, self.image.shape), self.growing)

    @cached_property
    def outcome(self) -> Arrays:
        """SaRa's ranks `before` and `after`, and the bytes of a `preview`."""
        image = self.image
        depth = self.with_depth and (image.depth_hash or image.distance_hash)
        key = ("what-if", self.removed.mask, self.method, self.growing, depth)
        return CacheEntry.of(image.dataset.project_id, image.file_hash, *key).get(self._work_out, compress=False)

    def edit(self, pixels: Pixels) -> Pixels:
        if self.holes.all():
            raise FovealError("This object covers the whole image, so there is nothing to fill its place from.")
        return editing.remove(pixels, self.holes, method=self.method, side=HOLE_SIDE)

    def objects(self) -> Iterator[tuple[ImageObject, Mask, Mask | None]]:
        """Those of the removed one's set, with their masks before and after. One that is mostly erased has gone too."""
        for each in objects_of(self.image).filter(object_set=self.removed.object_set_id):
            mask = np.ascontiguousarray(decode_mask(each.mask, self.image.shape))
            left = mask > self.holes
            yield each, mask, left if 2 * np.count_nonzero(left) >= each.area else None

    def describe(self) -> dict[str, Any]:
        """The grids, and each object's place in the order of saliency, from 1."""
        cells, about, before, after = Grid(self.image.shape, GRID), {}, {}, {}
        for each, mask, left in self.objects():
            about[each.pk] = {"id": each.pk, "label": each.label, "box": each.box}
            before[each.pk] = cells.coverage(mask)
            if left is not None:
                after[each.pk] = cells.coverage(left)
        first, then = _places(self.outcome["before"], before), _places(self.outcome["after"], after)
        return {
            "object": self.removed.pk,
            "depth": self.with_depth,
            "before": self.outcome["before"].tolist(),
            "after": self.outcome["after"].tolist(),
            "objects": [about[pk] | {"before": first[pk], "after": then.get(pk)} for pk in first],
        }

    def _work_out(self) -> Arrays:
        pixels, depth = read_pixels(self.image), read_depth(self.image) if self.with_depth else None
        edited, flattened = self.edit(pixels), None if depth is None else editing.remove_from_depth(depth, self.holes)
        return {
            "before": sara(pixels, depth, GRID).ranks,
            "after": sara(edited, flattened, GRID).ranks,
            "preview": np.frombuffer(preview(edited), np.uint8),
        }


def _places(ranks: Array, coverages: dict[int, Array]) -> dict[int, int]:
    ids, order = list(coverages), order_by(-cell_ranks_of(ranks, list(coverages.values())))
    return {ids[index]: place for place, index in enumerate(order, 1)}
