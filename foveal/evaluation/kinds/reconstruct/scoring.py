"""Sending one image in every configuration, decoding the bytes, and measuring what arrives."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from foveal import metrics
from foveal.datasets.files import read_pixels
from foveal.evaluation.fields import listed
from foveal.evaluation.files import store_artefact
from foveal.evaluation.kind import Outcome, image_rng
from foveal.evaluation.kinds.reconstruct.methods import METHODS
from foveal.evaluation.kinds.reconstruct.parameters import DIFFUSION
from foveal.evaluation.kinds.reconstruct.pictures import preview
from foveal.evaluation.kinds.reconstruct.sender import Sender, Sent, timed
from foveal.evaluation.models import Configuration, Run, RunImage
from foveal.evaluation.neural import run_model
from foveal.platform.errors import FovealError
from foveal.vision import codec
from foveal.vision.arrays import Array, Pixels
from foveal.vision.codec.plain import CODECS, decode_plain
from foveal.vision.models import captions, embedding, inpainting, perceptual


def score_image(run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterator[Outcome]:
    sender = Sender(run, entry, _caption(run, entry))
    judge = Judge(run, sender)
    noise_seed = int(image_rng(entry.image, listed(run.parameters["seed"])[0]).integers(2**31))
    for start in range(0, len(configurations), inpainting.BATCH):
        batch = configurations[start : start + inpainting.BATCH]
        try:
            sent = [METHODS[each.method].function(sender, each.parameters) for each in batch]
            copies, seconds = _decode(run, sent, noise_seed)
        except (codec.BitstreamError, inpainting.BlankedError) as error:
            raise FovealError(str(error)) from error
        for configuration, one, copy, decoding, fidelity in zip(
            batch, sent, copies, seconds, judge.measure(copies), strict=True
        ):
            size = {"bytes": len(one.content), "bpp": 8 * len(one.content) / sender.roi.size}
            times = {"encode_seconds": one.seconds, "decode_seconds": decoding}
            files = {
                "bitstream": store_artefact(run, one.content, one.extension),
                "picture": store_artefact(run, preview(copy), "jpg"),
            }
            yield Outcome(configuration, {**fidelity, **size, **times, **one.values}, {**one.detail, **files})


def _caption(run: Run, entry: RunImage) -> str:
    if (caption := (entry.truth or {})["caption"]) or captions.ROLE.name not in run.pinned["models"]:
        return str(caption)

    def describe(captioner: captions.Captioner) -> dict[str, Array]:
        return {"caption": np.array(captioner.caption(read_pixels(entry.image)))}

    return str(run_model(run, captions.ROLE).cached(entry.image, "caption", describe)["caption"])


def _decode(run: Run, sent: Sequence[Sent], seed: int) -> tuple[list[Pixels], list[float]]:
    """From the bytes alone, with the seconds that each took."""
    decoder, copies, seconds, waiting = run.parameters["decoder"], [], [], {}
    for index, one in enumerate(sent):
        if one.extension in CODECS:
            copy, taken = timed(partial(decode_plain, one.content))
        elif decoder != DIFFUSION:
            copy, taken = timed(partial(codec.decode, one.content, method=decoder))
        else:
            received, taken = timed(partial(codec.receive, one.content))
            copy = received.pixels
            if received.holes.any():
                waiting[index] = inpainting.Task(copy, received.holes, received.caption, seed)
        copies.append(copy)
        seconds.append(taken)
    if waiting:
        options = {name: run.parameters[name] for name in ("steps", "guidance", "side")}
        filled, taken = timed(partial(run_model(run, inpainting.ROLE).adapter.inpaint, [*waiting.values()], **options))
        for index, copy in zip(waiting, filled, strict=True):
            copies[index] = copy
            seconds[index] += taken / len(waiting)
    return copies, seconds


class Judge:
    """Holds the original's features, which all configurations share."""

    def __init__(self, run: Run, sender: Sender) -> None:
        self.original, self.roi, self.missing = sender.pixels, sender.roi, run.pinned["missing"]
        if "pf" not in self.missing:
            self.lpips = run_model(run, perceptual.ROLE).adapter.distance_from(self.original)
        if "sf" not in self.missing:
            self.embedder = run_model(run, embedding.ROLE).adapter
            self.meaning = self.embedder.embed([self.original])[0]

    def measure(self, copies: Sequence[Pixels]) -> list[dict[str, float]]:
        rows = [
            {
                "psnr": metrics.psnr(self.original, copy),
                "ssim": metrics.ssim(self.original, copy),
                "roi_psnr": metrics.psnr(self.original, copy, self.roi),
                "roi_area": float(self.roi.mean()),
            }
            for copy in copies
        ]
        if "pf" not in self.missing:
            for row, copy in zip(rows, copies, strict=True):
                row["pf"] = metrics.perceptual_fidelity(self.lpips(copy))
        if "sf" not in self.missing:
            for row, meaning in zip(rows, self.embedder.embed(copies), strict=True):
                row["sf"] = metrics.semantic_fidelity(self.meaning, meaning)
        return rows
