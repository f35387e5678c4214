"""DINOv2's patch features, for the learned saliency readout."""

from math import sqrt

import cv2
import numpy as np

from foveal.vision.arrays import Array, Pixels, require_rgb
from foveal.vision.models import Checkpoint, Role, device
from foveal.vision.models.pretrained import load_weights

PATCHES = 576
DEPTHS = (1 / 2, 2 / 3, 5 / 6, 1)
IMAGENET_MEAN, IMAGENET_SD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class PatchFeatures:
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import Dinov2Model

        self.model = load_weights(Dinov2Model, checkpoint)

    def extract(self, image: Pixels) -> Array:
        """Rows × columns × channels of float16, for about 576 patches over the whole image.

        The channels are those of four layers, each centred and scaled within the image.
        """
        import torch

        require_rgb(image)
        config, scale = self.model.config, sqrt(PATCHES / (image.shape[0] * image.shape[1]))
        rows, columns = (min(max(round(length * scale), 1), PATCHES) for length in image.shape[:2])
        size = (columns * config.patch_size, rows * config.patch_size)
        resized = cv2.resize(image, size, interpolation=cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_CUBIC)
        values = torch.tensor((resized / 255 - IMAGENET_MEAN) / IMAGENET_SD, dtype=torch.float32)
        with torch.inference_mode():
            states = self.model(values.permute(2, 0, 1)[None].to(device()), output_hidden_states=True).hidden_states
            chosen = [states[round(depth * config.num_hidden_layers)][0, 1:] for depth in DEPTHS]
            layers = self.model.layernorm(torch.stack(chosen, dim=1)).cpu().numpy()
        layers = layers - layers.mean(axis=0)
        layers /= layers.std(axis=(0, 2), keepdims=True) + 1e-6
        return np.asarray(layers.reshape(rows, columns, -1), np.float16)


ROLE = Role(
    "features",
    "The model whose patch features the learned method reads",
    ("facebook/dinov2-small", "facebook/dinov2-base"),
    PatchFeatures,
)
