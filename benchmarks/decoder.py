"""The diffusion decoder against a plain loop of one float32 image at a time, in wall time on a CUDA device.

Both run Stable Diffusion 2's architecture with random weights, which take as long as the real ones.
"""

import time
from collections.abc import Callable
from typing import Any

import click
import numpy as np
import PIL.Image

from foveal.vision.models import device
from foveal.vision.models.inpainting import BATCH, GUIDANCE, SIDE, STEPS, Diffusion, Task, working_size
from tests.reconstruct.checkpoints import STABLE_DIFFUSION_2, random_pipeline
from tests.samples import picture


def measure(quick: bool) -> dict[str, float | str]:
    import torch

    if not device().startswith("cuda"):
        raise click.ClickException("This benchmark needs a CUDA device.")
    figures = race(random_pipeline(STABLE_DIFFUSION_2), images=BATCH * (1 if quick else 3))
    return {"device": torch.cuda.get_device_name(), **figures}


def race(pipeline: Any, *, images: int, steps: int = STEPS, side: int = SIDE) -> dict[str, float]:
    import torch

    holes = np.ones((480, 640), bool)
    holes[160:320, 200:440] = False
    tasks = [Task(picture(seed, (640, 480)), holes, "a red square", seed) for seed in range(images)]
    pipeline, (width, height) = pipeline.to(device()), working_size(holes.shape, side)
    pipeline.set_progress_bar_config(disable=True)

    def plainly(steps: int) -> None:
        for task in tasks:
            image, mask = PIL.Image.fromarray(task.image), PIL.Image.fromarray(task.holes)
            options = {"num_inference_steps": steps, "guidance_scale": GUIDANCE, "width": width, "height": height}
            pipeline(task.prompt, image, mask, generator=torch.Generator().manual_seed(task.seed), **options)

    def seconds_each(decode: Callable[[int], object]) -> float:
        decode(2)  # Lets CUDA choose its kernels. Both sides end by copying to the CPU, which waits for the device.
        start = time.perf_counter()
        decode(steps)
        return (time.perf_counter() - start) / len(tasks)

    theirs = seconds_each(plainly)
    decoder = Diffusion(pipeline)
    ours = seconds_each(lambda steps: decoder.inpaint(tasks, steps=steps, side=side))
    return {
        "batch": decoder.batch,
        "baseline_seconds": theirs,
        "foveal_seconds": ours,
        "speedup": theirs / ours,
    }
