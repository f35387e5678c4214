"""Loading through transformers."""

import json
from typing import Any

from foveal.vision.models.checkpoints import SAFE_LOADING, Checkpoint
from foveal.vision.models.devices import device


def model_type(checkpoint: Checkpoint) -> str:
    return str(json.loads((checkpoint.folder / "config.json").read_bytes()).get("model_type"))


def load_weights(model_class: Any, checkpoint: Checkpoint) -> Any:
    """On the device, in float32. transformers would fill missing weights with random numbers, so they are refused."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    model, report = model_class.from_pretrained(
        checkpoint.folder, dtype="float32", output_loading_info=True, **SAFE_LOADING
    )
    if missing := report["missing_keys"]:
        raise ValueError(f"its files lack {len(missing)} of the weights of {type(model).__name__}")
    return model.to(device()).requires_grad_(False)


def load_processor(processor_class: Any, checkpoint: Checkpoint) -> Any:
    return processor_class.from_pretrained(checkpoint.folder, trust_remote_code=False, local_files_only=True)
