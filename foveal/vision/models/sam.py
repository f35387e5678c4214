"""Masks from boxes and clicks, with Segment Anything."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import PIL.Image

from foveal.vision.arrays import Array, Mask, Pixels
from foveal.vision.models import Checkpoint, Role, device
from foveal.vision.models.pretrained import load_processor, load_weights
from foveal.vision.models.sam_encoder import CpuEncoder, has_fast_integers

Shape = tuple[int, int]


class Sam:
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import SamModel, SamProcessor

        self.model = load_weights(SamModel, checkpoint)
        self.processor = load_processor(SamProcessor, checkpoint)
        self.side: int = self.model.config.vision_config.image_size

    @cached_property
    def _encoder(self) -> Any:
        if device() == "cpu":
            return CpuEncoder(self.model.vision_encoder, eight_bit=has_fast_integers())
        return self.model.get_image_embeddings

    def encode(self, image: Pixels) -> Array:
        """The costly step, which every prompt on the image shares."""
        import torch

        pixels = self.processor(images=PIL.Image.fromarray(image), return_tensors="pt").pixel_values
        with torch.inference_mode():
            return np.asarray(self._encoder(pixels.to(device())).half().cpu().numpy())

    def masks(self, embedding: Array, shape: Shape, boxes: Array) -> Iterator[Mask]:
        """One for each row of left, top, right and bottom."""
        # A CPU is fastest with what fits in its cache.
        batch = 1 if device() == "cpu" else 32
        for start in range(0, len(boxes), batch):
            corners = self._scaled(boxes[start : start + batch], shape).reshape(1, -1, 4)
            logits, _ = self._decode(embedding, several=False, input_boxes=corners)
            yield from (self._enlarged(each[0], shape) for each in logits)

    def propose(
        self, embedding: Array, shape: Shape, *, points: Sequence[Sequence[float]], box: Sequence[float] | None
    ) -> tuple[Mask, float]:
        """One mask and its predicted IoU. A point is x, y, and 1 if it is on the object or 0 if it is not."""
        prompts = {}
        if points:
            rows = np.array(points, float)
            prompts["input_points"] = self._scaled(rows[:, :2], shape)[None, None]
            prompts["input_labels"] = rows[None, None, :, 2].astype(np.int64)
        if box:
            prompts["input_boxes"] = self._scaled(np.array(box), shape).reshape(1, 1, 4)
        # A single click is ambiguous, so SAM offers three masks.
        [logits], [scores] = self._decode(embedding, several=len(points) == 1 and not box, **prompts)
        return self._enlarged(logits[scores.argmax()], shape), float(scores.max().clip(0, 1))

    def _decode(self, embedding: Array, *, several: bool, **prompts: Array) -> tuple[Array, Array]:
        import torch

        arrays = {"image_embeddings": embedding.astype(np.float32), **prompts}
        with torch.inference_mode():
            tensors = {name: torch.from_numpy(array).to(device()) for name, array in arrays.items()}
            output = self.model(**tensors, multimask_output=several)
        return output.pred_masks[0].cpu().numpy(), output.iou_scores[0].cpu().numpy()

    def _resized(self, shape: Shape) -> Shape:
        scale = self.side / max(shape)
        return max(1, int(shape[0] * scale + 0.5)), max(1, int(shape[1] * scale + 0.5))

    def _scaled(self, coordinates: Array, shape: Shape) -> Array:
        return np.asarray(coordinates.reshape(-1, 2) * np.divide(self._resized(shape), shape)[::-1], np.float32)

    def _enlarged(self, logits: Array, shape: Shape) -> Mask:
        # Transposed, since run lengths are counted down the columns.
        height, width = self._resized(shape)
        return (cv2.resize(cv2.resize(logits.T, (self.side, self.side))[:width, :height], shape) > 0).T


ROLE = Role(
    "mask",
    "The model that turns a box into a mask",
    ("facebook/sam-vit-base", "facebook/sam-vit-large", "facebook/sam-vit-huge"),
    Sam,
)
