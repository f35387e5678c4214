"""Each method turns one image into bytes, as `function(sender, parameters)`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from foveal.evaluation.declarations import Methods
from foveal.evaluation.kinds.reconstruct.parameters import GRAIN, OF_DIFFUSION, OF_SCORES, OF_SIZE
from foveal.evaluation.kinds.reconstruct.sender import Sender, Sent, timed
from foveal.vision import codec
from foveal.vision.codec.plain import CODECS, encode_plain

SELECTORS = {
    "sgc": "Draws by the cue among uncovered pixels",
    "fps": "Takes the farthest point, weighted by the cue",
    "fps-prob": "Draws by distance and the cue",
    "dpp": "Takes the greatest gain of a determinantal point process",
    "dpp-prob": "Draws by that gain",
}
CUES = {"entropy": "local entropy", "edge": "edge density", "saliency": "Itti's saliency", "mix": "a mix of all three"}
PATCH_METHODS = {f"{selector}+{cue}": (selector, cue) for selector in SELECTORS for cue in CUES}

LEAST_LAYERED_BYTES = 300  # With no patches and a tiny region, the allowance would not hold two layers.

METHODS = Methods()


def _patches(selector: str, cue: str, sender: Sender, parameters: Mapping[str, Any]) -> Sent:
    return sender.patches(selector, cue, parameters["budget"], parameters.get("seed", 0))


for name, (selector, cue) in PATCH_METHODS.items():
    declare = METHODS.declare(name, f"{SELECTORS[selector]}. Cue: {CUES[cue]}.", *OF_SIZE, *OF_SCORES, *OF_DIFFUSION)
    declare(partial(_patches, selector, cue))


@METHODS.declare("layered", "The region at full quality over a coarse whole image.", *OF_SIZE, *OF_SCORES, GRAIN)
def layered(sender: Sender, parameters: Mapping[str, Any]) -> Sent:
    options = {name: parameters[name] for name in ("quality", "speed", "grain")}
    allowance = max(sender.allowance(parameters["budget"]), LEAST_LAYERED_BYTES)
    return Sent(*timed(lambda: codec.encode_layered(sender.pixels, sender.roi, max_bytes=allowance, **options)))


def _plain(name: str, sender: Sender, parameters: Mapping[str, Any]) -> Sent:
    allowance = sender.allowance(parameters["budget"])
    return Sent(*timed(lambda: encode_plain(sender.pixels, name, allowance, speed=parameters["speed"])), extension=name)


for name in CODECS:
    declare = METHODS.declare(name, "An ordinary file of that format.", *OF_SIZE, *OF_SCORES, role="baseline")
    declare(partial(_plain, name))
