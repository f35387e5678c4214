"""Image embeddings, from open_clip or DINOv2."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import PIL.Image

from foveal.vision.arrays import Array, Pixels
from foveal.vision.models import Checkpoint, Role, device
from foveal.vision.models.pretrained import load_processor, load_weights

PUBLISHED = "timm/vit_base_patch32_clip_224.openai"
"""OpenAI's ViT-B/32, where open_clip itself fetches it from. Its configuration asks for QuickGELU."""

BATCH = 16


class Embedder(ABC):
    is_clip: bool

    def embed(self, images: Sequence[Pixels]) -> Array:
        """A row of unit length for each of one or more images, after the model's own resizing and centre crop."""
        import torch

        rows = []
        with torch.inference_mode():
            for start in range(0, len(images), BATCH):
                pictures = [PIL.Image.fromarray(image) for image in images[start : start + BATCH]]
                rows.append(torch.nn.functional.normalize(self._features(pictures), dim=1).cpu().numpy())
        return np.concatenate(rows)

    @abstractmethod
    def _features(self, pictures: list[PIL.Image.Image]) -> Any: ...


class Clip(Embedder):
    is_clip = True

    def __init__(self, checkpoint: Checkpoint) -> None:
        import open_clip

        # Without this file open_clip would take a pickle, or carry on with random weights.
        if not (checkpoint.folder / "open_clip_model.safetensors").is_file():
            raise FileNotFoundError("it has no open_clip_model.safetensors")
        model, _, self.prepare = open_clip.create_model_and_transforms(f"local-dir:{checkpoint.folder}")
        self.visual = model.visual.eval().to(device())

    def _features(self, pictures: list[PIL.Image.Image]) -> Any:
        import torch

        return self.visual(torch.stack([self.prepare(picture) for picture in pictures]).to(device()))


class Dino(Embedder):
    is_clip = False

    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import AutoImageProcessor, Dinov2Model

        self.model = load_weights(Dinov2Model, checkpoint)
        self.processor = load_processor(AutoImageProcessor, checkpoint)

    def _features(self, pictures: list[PIL.Image.Image]) -> Any:
        return self.model(**self.processor(images=pictures, return_tensors="pt").to(device())).pooler_output


def _build(checkpoint: Checkpoint) -> Embedder:
    return Clip(checkpoint) if (checkpoint.folder / "open_clip_config.json").exists() else Dino(checkpoint)


ROLE = Role(
    "embedding",
    "The model that embeds images",
    (PUBLISHED, "facebook/dinov2-small"),
    _build,
    packages=("torch", "transformers", "open_clip"),
)
