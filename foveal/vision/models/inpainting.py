"""Inpainting with a diffusers pipeline."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np
import PIL.Image

from foveal.vision.arrays import Mask, Pixels, require_rgb, require_same_size
from foveal.vision.models import SAFE_LOADING, Checkpoint, Role, device
from foveal.vision.models.checkpoints import locate

PUBLISHED = "sd2-community/stable-diffusion-2-inpainting"
STEPS, GUIDANCE, SIDE = 50, 7.5, 512
BATCH = 8
MULTIPLE = 8  # Of pixels, for a side.
MAX_ASPECT = 3  # A wider panorama gets a smaller shorter side, since attention grows with the square of the area.
# A pipeline's repository also holds its weights in one file, and again in half precision.
FILES = (
    "*.json",
    "*/*.txt",
    "*/*.model",
    "*/model.safetensors",
    "*/diffusion_pytorch_model.safetensors",
    "*/*-of-?????.safetensors",
)


class BlankedError(Exception):
    """The pipeline gave no picture."""


class Task(NamedTuple):
    image: Pixels
    holes: Mask
    prompt: str = ""
    seed: int = 0


class Diffusion:
    def __init__(self, pipeline: Any) -> None:
        """Half precision on a GPU. The CPU has no quick half-precision arithmetic."""
        import torch

        self.pipeline, self.batch = pipeline.to(device(), torch.float32 if device() == "cpu" else torch.float16), BATCH
        pipeline.set_progress_bar_config(disable=True)
        if hasattr(getattr(pipeline, "vae", None), "enable_slicing"):
            pipeline.vae.enable_slicing()  # Decoding a whole batch at once would set the peak of memory.
        if device().startswith("cuda") and hasattr(pipeline, "unet"):
            pipeline.unet.to(memory_format=torch.channels_last)

    def inpaint(
        self, tasks: Sequence[Task], *, steps: int = STEPS, guidance: float = GUIDANCE, side: int = SIDE
    ) -> list[Pixels]:
        """Each image with its holes filled and its other pixels as they were. `side` is the shorter side to work at.

        Each task draws its noise from its own seed, so batching changes nothing but rounding.
        """
        results, by_size = [task.image.copy() for task in tasks], dict[tuple[int, int], list[int]]()
        for index, task in enumerate(tasks):
            require_rgb(task.image)
            require_same_size("mask", task.holes, task.image)
            if task.holes.any():
                by_size.setdefault(working_size(task.image.shape, side), []).append(index)
        for size, waiting in by_size.items():
            while batch := waiting[: self.batch]:
                pictures = self._try([tasks[index] for index in batch], size, steps, guidance)
                for index, picture in zip(batch, pictures, strict=False):
                    filled = _resized(picture, tasks[index].holes.shape[::-1])
                    np.copyto(results[index], filled, where=tasks[index].holes[..., None])
                del waiting[: len(pictures)]
        return results

    def _try(self, tasks: Sequence[Task], size: tuple[int, int], steps: int, guidance: float) -> list[Pixels]:
        """Gives nothing if memory ran out, and then halves the batch for good."""
        import torch

        try:
            return self._generate(tasks, size, steps, guidance)
        except RuntimeError as error:  # Apple's MPS has no error class for it.
            if len(tasks) == 1 or not (isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)):
                raise
        self.batch = len(tasks) // 2
        torch.cuda.empty_cache()  # Only here has the traceback let go of the failed batch's tensors.
        return []

    def _generate(self, tasks: Sequence[Task], size: tuple[int, int], steps: int, guidance: float) -> list[Pixels]:
        import torch

        output = self.pipeline(
            prompt=[task.prompt for task in tasks],
            image=[PIL.Image.fromarray(_resized(task.image * ~task.holes[..., None], size)) for task in tasks],
            # Any pixel that resizing has mixed with a hole is a hole.
            mask_image=[PIL.Image.fromarray(_resized(task.holes.astype(np.float32), size) > 1e-3) for task in tasks],
            width=size[0],
            height=size[1],
            strength=1.0,
            num_inference_steps=steps,
            guidance_scale=guidance,
            generator=[torch.Generator().manual_seed(task.seed) for task in tasks],
            output_type="np",
        )
        if any(getattr(output, "nsfw_content_detected", None) or ()):
            raise BlankedError("The inpainting model's safety checker blanked an image.")
        if not (np.isfinite(output.images).all() and all(picture.any() for picture in output.images)):
            raise BlankedError("The inpainting model gave a blank image.")
        return list(np.rint(255 * output.images).astype(np.uint8))


def working_size(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """Width and height.

    >>> working_size((480, 640), 512)
    (680, 512)
    """
    scale = side / max(min(shape[:2]), max(shape[:2]) / MAX_ASPECT)
    height, width = (MULTIPLE * max(round(length * scale / MULTIPLE), 1) for length in shape[:2])
    return width, height


def _resized(pixels: Any, size: Sequence[int]) -> Any:
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_LINEAR)


def _build(checkpoint: Checkpoint) -> Diffusion:
    from diffusers import AutoPipelineForInpainting
    from diffusers.utils import logging

    logging.disable_progress_bar()
    return Diffusion(AutoPipelineForInpainting.from_pretrained(checkpoint.folder, **SAFE_LOADING))


ROLE = Role(
    "inpainting",
    "The diffusion model that fills holes",
    (PUBLISHED,),
    _build,
    packages=("torch", "transformers", "diffusers"),
    locate=partial(locate, files=FILES),
)
