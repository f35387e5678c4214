"""What a researcher can set, apart from the region of interest."""

from django import forms

from foveal.datasets.models import Dataset
from foveal.evaluation.declarations import Parameter
from foveal.evaluation.neural import ModelParameter
from foveal.vision.codec import av1
from foveal.vision.models import captions, embedding, inpainting, perceptual
from foveal.workers.capabilities import can_load
from foveal.workers.stages import GPU

DIFFUSION = "diffusion"


class DecoderParameter(Parameter):
    def field(self, dataset: Dataset) -> forms.Field:
        """The form opens on a decoder that can run."""
        field = super().field(dataset)
        field.initial = DIFFUSION if can_load(inpainting.ROLE, GPU) else "telea"
        return field


DECODER = DecoderParameter(
    "decoder",
    DIFFUSION,
    "What fills the holes between the patches.",
    choices=[(DIFFUSION, "Stable Diffusion"), ("telea", "Telea"), ("navier-stokes", "Navier–Stokes")],
)
BUDGET = Parameter(
    "budget",
    0.15,
    "The share of the background that patches cover. Several make a rate curve.",
    low=0,
    high=1,
    many=True,
)
SEED = Parameter(
    "seed",
    42,
    "Random selectors run once for each. The first also seeds the diffusion.",
    low=0,
    high=2**31 - 1,
    many=True,
)
SCORES = Parameter(
    "scores",
    "available",
    "PF and SF each need a model.",
    choices=[
        ("available", "PF and SF, where their models can be had"),
        ("required", "PF and SF, or stop the run"),
        ("none", "Neither"),
    ],
)
PATCH_RATIO = Parameter("patch_ratio", 0.10, "A patch's side, as a share of the image's shorter side.", low=0, high=1)
QUALITY = Parameter("quality", av1.QUALITY, "AVIF's quality for the region and the patches.", low=0, high=100)
SPEED = Parameter("speed", av1.SPEED, "The AVIF encoder's speed. Lower compresses better.", low=0, high=10)
GRAIN = Parameter("grain", True, "Whether layered replaces the background's lost texture with noise.")
STEPS = Parameter("steps", inpainting.STEPS, "Diffusion steps.", low=1, high=500)
GUIDANCE = Parameter("guidance", inpainting.GUIDANCE, "How closely diffusion follows the caption.", low=0, high=50)
SIDE = Parameter("side", inpainting.SIDE, "The shorter side at which diffusion works, in pixels.", low=64, high=2048)

# These set the size of `fps+edge`, and so the bytes that every other scheme may spend.
OF_SIZE = (PATCH_RATIO, QUALITY, SPEED)
OF_DIFFUSION = (STEPS, GUIDANCE, SIDE, ModelParameter(inpainting.ROLE), ModelParameter(captions.ROLE))
OF_SCORES = (ModelParameter(perceptual.ROLE), ModelParameter(embedding.ROLE, "The model that embeds images, for SF."))
