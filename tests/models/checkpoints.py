"""Folders of models for tests: tiny random ones of the real classes, and dlib's real weights."""

import json
from importlib.util import find_spec
from pathlib import Path


def dlib_folder():
    return Path(find_spec("face_recognition_models").origin).parent / "models"


def tiny_clip(folder):
    import open_clip
    import torch
    from safetensors.torch import save_file

    configuration = {
        "embed_dim": 16,
        "quick_gelu": True,
        "vision_cfg": {"image_size": 64, "layers": 1, "width": 64, "patch_size": 32},
        "text_cfg": {"context_length": 4, "vocab_size": 8, "width": 8, "heads": 1, "layers": 1},
    }
    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(open_clip.CLIP(**configuration).state_dict(), folder / "open_clip_model.safetensors")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": configuration}))
    return folder
