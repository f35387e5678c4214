"""Each method edits one frame of a pair, or returns None where it is undefined."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from math import nan
from typing import Any

import cv2
import numpy as np

from foveal.datasets.files import read_depth
from foveal.datasets.reading.images import decode_image
from foveal.evaluation.declarations import SEED, Methods, Parameter
from foveal.evaluation.kind import image_rng
from foveal.evaluation.kinds.manipulate.pairs import Pair
from foveal.evaluation.kinds.reconstruct.parameters import GUIDANCE, SIDE, STEPS
from foveal.evaluation.kinds.reconstruct.sender import timed
from foveal.evaluation.maps.uploads import uploaded_part
from foveal.evaluation.neural import ModelParameter, run_model
from foveal.platform.errors import FovealError
from foveal.vision import Grid, editing, sara
from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.models import inpainting

METHODS = Methods()
DIFFUSION, RETARGET, UPLOADED = "diffusion", "retarget", "uploaded"
ASPECT_TOLERANCE = 0.03  # Models round their sides to a multiple of 8 or more.


@dataclass(frozen=True)
class Edit:
    pixels: Pixels
    region: Mask
    """What the method was free to change."""
    seconds: float = nan
    values: Mapping[str, float] = field(default_factory=dict)
    detail: Mapping[str, Any] = field(default_factory=dict)


def task_of(method: str) -> str:
    return "retargeting" if method == RETARGET else "blending" if method.startswith("blend-") else "inpainting"


GROWING = Parameter(
    "growing",
    (editing.GROWING, 0),
    "Passes of 3 × 3 dilation on the mask before inpainting. retarget takes the first.",
    low=0,
    high=100,
    many=True,
)
RADIUS = Parameter("radius", editing.RADIUS, "How far Telea and Navier–Stokes look, in pixels.", low=1, high=30)
PROMPT = Parameter("prompt", "empty background", "What diffusion is asked to paint.")
FEATHER = Parameter("feather", editing.FEATHER, "σ of the feathered edge, in pixels.", low=0.1, high=50)
GRID = Parameter("grid", 9, "SaRa's cells along each side, for retarget.", low=2, high=32)
DEPTH = Parameter("depth", True, "Whether retarget's SaRa uses depth, where both frames have it.")


def _inpaint(method: str, pair: Pair, growing: int, radius: int) -> Edit:
    holes = editing.grow(pair.mask, growing)
    pixels, seconds = timed(partial(editing.remove, pair.s2.pixels, holes, method=method, radius=radius))
    return Edit(pixels, holes, seconds)


METHODS.declare("telea", "Remove the object by fast marching.", GROWING, RADIUS)(partial(_inpaint, "telea"))
METHODS.declare("navier-stokes", "Remove the object by continuing its surroundings' level lines.", GROWING, RADIUS)(
    partial(_inpaint, "navier-stokes")
)


@METHODS.declare(
    DIFFUSION,
    "Remove the object with a generative model. Slow without a GPU.",
    GROWING,
    PROMPT,
    STEPS,
    replace(GUIDANCE, help="How closely diffusion follows the prompt."),
    SIDE,
    SEED,
    ModelParameter(inpainting.ROLE),
    by_default=False,
)
def diffusion(pair: Pair, growing: int, prompt: str, seed: int, inpainting_model: str, **options: Any) -> Edit:
    holes, noise = editing.grow(pair.mask, growing), int(image_rng(pair.s2.image, seed).integers(2**31))
    task, model = inpainting.Task(pair.s2.pixels, holes, prompt, noise), run_model(pair.run, inpainting.ROLE).adapter
    try:
        pictures, seconds = timed(partial(model.inpaint, [task], **options))
    except inpainting.BlankedError as error:
        raise FovealError(str(error)) from error
    return Edit(pictures[0], holes, seconds)


@METHODS.declare(UPLOADED, "The inpainted images in your ZIP.", by_default=False)
def uploaded(pair: Pair) -> Edit:
    """Without a usable image it scores the maximum error, so that leaving one out is not free."""
    height, width = pair.s2.image.shape
    try:
        pixels = decode_image(uploaded_part(pair.run, pair.s2.image))
        size = f"{pixels.shape[1]} × {pixels.shape[0]}"
        if abs(pixels.shape[1] / pixels.shape[0] * height / width - 1) > ASPECT_TOLERANCE:
            raise FovealError(f"The uploaded image is {size}, which is not the shape of {width} × {height}.")
    except FovealError as error:
        return Edit(pair.s2.pixels, pair.mask, detail={"missing": str(error)})
    if pixels.shape[:2] == (height, width):
        return Edit(pixels, pair.mask)
    how = cv2.INTER_AREA if pixels.shape[1] > width else cv2.INTER_CUBIC
    return Edit(np.asarray(cv2.resize(pixels, (width, height), interpolation=how)), pair.mask, detail={"resized": size})


def _blend(blend: Callable[..., Pixels], pair: Pair, **options: float) -> Edit:
    pixels, seconds = timed(partial(blend, pair.s2.pixels, pair.mask, pair.s1.pixels, **options))
    return Edit(pixels, pair.mask, seconds)


METHODS.declare("blend-plain", "Copy the object into S1.")(partial(_blend, editing.blend_plain))
METHODS.declare("blend-feathered", "Copy it with a soft edge.", FEATHER)(partial(_blend, editing.blend_feathered))
METHODS.declare("blend-poisson", "Copy its gradients.")(partial(_blend, editing.blend_poisson))


@METHODS.declare(RETARGET, "Remove the object under SaRa's first cell, and rank again.", GROWING, RADIUS, GRID, DEPTH)
def retarget(pair: Pair, growing: int, radius: int, grid: int, depth: bool) -> Edit | None:
    frames = (pair.s1, pair.s2)
    depth = depth and all(frame.image.has_depth for frame in frames)
    depths = [read_depth(frame.image) if depth else None for frame in frames]
    before, cells = sara(pair.s2.pixels, depths[1], grid).ranks, Grid(pair.s2.image.shape, grid)
    shares = [float(cells.coverage(mask).flat[before.argmin()]) for mask in pair.s2.masks]
    if not max(shares):
        return None
    chosen = shares.index(max(shares))
    holes = editing.grow(pair.s2.masks[chosen], growing)

    def rank_again() -> tuple[Pixels, Array]:
        pixels = editing.remove(pair.s2.pixels, holes, radius=radius)
        flattened = None if depths[1] is None else editing.remove_from_depth(depths[1], holes)
        return pixels, sara(pixels, flattened, grid).ranks

    ((pixels, after), seconds), truth = timed(rank_again), sara(pair.s1.pixels, depths[0], grid).ranks
    is_newest, removed = chosen == pair.increment.newest, pair.s2.objects[chosen]
    values = {
        "retargeting_success": float(after.argmin() == truth.argmin()) if is_newest else nan,
        "newest_removed": float(is_newest),
        "object_area": removed.area / holes.size,
    }
    grids = [each.ravel().tolist() for each in (before, after, truth)]
    return Edit(pixels, holes, seconds, values, {"grids": grids, "removed": removed.label, "depth": depth})
