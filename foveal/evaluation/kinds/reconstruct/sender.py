"""The sending end for one image, with the work that its configurations share."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, TypeVar

import cv2
import numpy as np

from foveal import metrics, vision
from foveal.datasets.files import read_pixels
from foveal.evaluation.files import store_artefact
from foveal.evaluation.kind import image_rng
from foveal.evaluation.kinds.reconstruct.pictures import preview
from foveal.evaluation.kinds.reconstruct.regions import frozen_region
from foveal.evaluation.models import Run, RunImage
from foveal.vision.arrays import Array
from foveal.vision.codec import PatchEncoder
from foveal.vision.overlays import shrink

Value = TypeVar("Value")

YARDSTICK = ("fps", "edge")
CUE_PICTURE_SIDE = 640


@dataclass(frozen=True)
class Sent:
    content: bytes
    seconds: float
    """What the sender would take for this configuration alone, with shared work counted in full."""
    values: Mapping[str, float] = field(default_factory=dict)
    detail: Mapping[str, Any] = field(default_factory=dict)
    extension: str = "fvl"


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


class Sender:
    def __init__(self, run: Run, entry: RunImage, caption: str) -> None:
        self.run, self.image, self.caption = run, entry.image, caption
        self.pixels, self.roi = read_pixels(entry.image), frozen_region(entry)
        self.roni = ~self.roi
        self.cue, self.about_cue, self.patches = cache(self._cue), cache(self._about_cue), cache(self._patches)

    def allowance(self, budget: float) -> int:
        """The bytes that `layered` and the plain codecs may spend: those of `fps+edge` at this budget."""
        return len(self.patches(*YARDSTICK, budget, 0).content)

    def _patches(self, selector: str, cue: str, budget: float, seed: int) -> Sent:
        (scores, cue_seconds), (encoder, region_seconds) = self.cue(cue), self._encoder
        options = {"budget": budget, "patch_ratio": self.run.parameters["patch_ratio"], "selector": selector}
        patches, choosing = timed(
            lambda: vision.select_patches(scores, self.roni, seed=image_rng(self.image, seed), **options)
        )
        content, packing = timed(lambda: encoder.encode(patches, self.caption))
        diagnostics, picture = self.about_cue(cue)
        values = {
            "overlap": metrics.overlap(patches),
            "mcd": metrics.mean_centre_distance(patches),
            "coverage": patches.coverage,
            "shortfall": patches.shortfall,
            **{f"cue_{name}": value for name, value in diagnostics.items()},
        }
        detail = {"centres": patches.centres.tolist(), "side": patches.side, "cue": picture, "caption": self.caption}
        return Sent(content, cue_seconds + region_seconds + choosing + packing, values, detail)

    def _cue(self, name: str) -> tuple[Array, float]:
        vision.cues(self.pixels[:8, :8].copy(), self.roni[:8, :8], names=[name])  # So that loading code is not timed.
        return timed(lambda: vision.cues(self.pixels, self.roni, names=[name])[name])

    def _about_cue(self, name: str) -> tuple[dict[str, float], str]:
        scores = self.cue(name)[0]
        colours = cv2.applyColorMap(shrink(scores, CUE_PICTURE_SIDE).astype(np.uint8), cv2.COLORMAP_INFERNO)
        return vision.diagnostics(scores), store_artefact(self.run, preview(np.asarray(colours[..., ::-1])), "jpg")

    @cached_property
    def _encoder(self) -> tuple[PatchEncoder, float]:
        options = {name: self.run.parameters[name] for name in ("quality", "speed")}
        return timed(lambda: PatchEncoder(self.pixels, self.roi, **options))
