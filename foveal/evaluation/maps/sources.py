"""The saliency maps. Each is a method of its own, an input to SaRa and a way to order objects."""

from dataclasses import replace
from typing import Any

from foveal import vision
from foveal.datasets.models import Dataset
from foveal.evaluation.declarations import SEED, Choices, Parameter
from foveal.evaluation.kind import image_rng
from foveal.evaluation.maps import learning, uploads
from foveal.evaluation.maps.sight import MAPS, Sight
from foveal.vision import saliency_maps
from foveal.vision.arrays import Array

__all__ = ["MAP", "MAPS", "SEEDS"]

NOISE_SIDE = 32


def _map_choices(dataset: Dataset) -> Choices:
    return [(name, name) for name in MAPS]


MAP = Parameter(
    "map", "itti", "The saliency map that is read by methods that take one.", choices=_map_choices, many=True
)
SEEDS = replace(SEED, many=True)


@MAPS.declare("itti", "Itti's map of contrasts in light, colour and orientation.")
def itti(sight: Sight) -> Array:
    return vision.itti(sight.pixels)


@MAPS.declare("spectral-residual", "Hou and Zhang's map of what is unusual in the image's spectrum.")
def spectral_residual(sight: Sight) -> Array:
    return saliency_maps.spectral_residual(sight.pixels)


@MAPS.declare(
    "learned",
    "A readout on DINOv2 features, fitted to the clicks and cross-validated by group.",
    *learning.PARAMETERS,
    by_default=False,
)
def learned(sight: Sight, **_: Any) -> Array:
    return learning.learned_map(sight.run, sight.image)


@MAPS.declare("uploaded", "Your own method, from the file of predictions.", *uploads.PARAMETERS, by_default=False)
def uploaded(sight: Sight, **_: Any) -> Array:
    return uploads.uploaded_map(sight.run, sight.image)


@MAPS.declare("centre", "Nearness to the centre, without looking at the image.", role="baseline")
def centre(sight: Sight) -> Array:
    return saliency_maps.centre_map(sight.image.shape)


@MAPS.declare("random", "Smooth noise.", SEEDS, role="baseline")
def random(sight: Sight, seed: int) -> Array:
    return saliency_maps.enlarged(image_rng(sight.image, seed).random((NOISE_SIDE, NOISE_SIDE)), sight.image.shape)
