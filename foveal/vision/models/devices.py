"""Where models run."""

import os
import shutil
import sys
from functools import cache
from importlib.util import find_spec


@cache
def device() -> str:
    """CUDA, Apple's MPS or the CPU, whichever is there first. `FOVEAL_DEVICE` overrides the choice."""
    if chosen := os.environ.get("FOVEAL_DEVICE"):
        return chosen
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def choose_early() -> None:
    """So that a worker can report its device. Importing torch takes seconds, so only where there may be a choice."""
    if find_spec("torch") and (sys.platform == "darwin" or shutil.which("nvidia-smi")):
        device()


def device_in_use() -> str:
    """Never imports torch: a process that has chosen nothing works on the CPU."""
    return device() if device.cache_info().currsize else "cpu"
