"""Labelled boxes, from GroundingDINO or DETR."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import PIL.Image

from foveal.vision.arrays import Array, Pixels
from foveal.vision.models import Checkpoint, ModelError, Role, device
from foveal.vision.models.pretrained import load_processor, load_weights, model_type


class Detector(ABC):
    def __init__(self, checkpoint: Checkpoint, model_class: Any) -> None:
        from transformers import AutoProcessor

        self.name, self.model = checkpoint.name, load_weights(model_class, checkpoint)
        self.processor = load_processor(AutoProcessor, checkpoint)

    def detect(self, image: Pixels, labels: Sequence[str]) -> dict[str, Array]:
        """Every guess, however weak: `boxes` (left, top, right, bottom), `scores`, and `labels` as list positions."""
        import torch

        with torch.inference_mode():
            guesses = list(self._guesses(PIL.Image.fromarray(image), labels))
            boxes, scores, positions = (torch.cat(parts).cpu().numpy() for parts in zip(*guesses, strict=True))
        corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]).clip(0, 1)
        found = {"boxes": corners * np.tile(image.shape[1::-1], 2), "scores": scores, "labels": positions}
        return {name: array[positions >= 0] for name, array in found.items()}

    @abstractmethod
    def _guesses(self, picture: PIL.Image.Image, labels: Sequence[str]) -> Iterator[tuple[Any, Any, Any]]:
        """Boxes as centre and size in shares of the image, scores, and positions in `labels` or −1."""


class GroundingDino(Detector):
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import GroundingDinoForObjectDetection

        super().__init__(checkpoint, GroundingDinoForObjectDetection)

    def prompts(self, labels: Sequence[str]) -> list[dict[int, slice]]:
        """The labels in groups that fit the model, which would drop the rest unseen, with each one's tokens."""
        groups: list[dict[int, slice]] = [{}]
        start, limit = 1, self.model.config.max_text_len - 2
        for position, label in enumerate(labels):
            length = len(self.processor.tokenizer.tokenize(_phrase(label)))
            if not 0 < length < limit:
                raise ModelError(f"{self.name} cannot look for “{label}”. Shorten or reword that label.")
            if start + length > limit:
                groups.append({})
                start = 1
            groups[-1][position] = slice(start, start + length)
            start += length + 1
        return groups

    def _guesses(self, picture: PIL.Image.Image, labels: Sequence[str]) -> Iterator[tuple[Any, Any, Any]]:
        import torch

        for spans in self.prompts(labels):
            text = " ".join(f"{_phrase(labels[position])}." for position in spans)
            output = self.model(**self.processor(images=picture, text=text, return_tensors="pt").to(device()))
            # The processor would return free phrases, such as "cat dog". A box's best token always names one label.
            scores, best = torch.stack([output.logits[0, :, span].amax(1) for span in spans.values()]).sigmoid().max(0)
            yield output.pred_boxes[0], scores, torch.tensor(list(spans))[best.cpu()]


def _phrase(label: str) -> str:
    """GroundingDINO ends a phrase at a full stop or a question mark."""
    return label.lower().replace(".", " ").replace("?", " ").strip()


class Detr(Detector):
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import DetrForObjectDetection

        super().__init__(checkpoint, DetrForObjectDetection)
        _fold_normalisation(self.model.model.backbone)

    def _guesses(self, picture: PIL.Image.Image, labels: Sequence[str]) -> Iterator[tuple[Any, Any, Any]]:
        import torch

        output = self.model(**self.processor(images=picture, return_tensors="pt").to(device()))
        scores, classes = output.logits[0].softmax(1)[:, :-1].max(1)
        names = (self.model.config.id2label[each].lower() for each in classes.tolist())
        yield (
            output.pred_boxes[0],
            scores,
            torch.tensor([labels.index(name) if name in labels else -1 for name in names]),
        )


def _fold_normalisation(backbone: Any) -> None:
    """Frozen batch norms are constants that the convolutions before them can apply for nothing."""
    import torch
    from torch.nn.utils.fusion import fuse_conv_bn_weights

    for parent in list(backbone.modules()):
        for (_, layer), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, torch.nn.Conv2d) and type(norm).__name__ == "DetrFrozenBatchNorm2d":
                statistics = norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
                layer.weight, layer.bias = fuse_conv_bn_weights(layer.weight, layer.bias, *statistics)
                setattr(parent, name, torch.nn.Identity())
    backbone.to(memory_format=torch.channels_last)


def _is_detr(checkpoint: Checkpoint) -> bool:
    return model_type(checkpoint) == "detr"


def vocabulary(checkpoint: Checkpoint) -> set[str] | None:
    """The only labels that the model knows, or None if it takes any words."""
    if not _is_detr(checkpoint):
        return None
    return {name.lower() for name in json.loads((checkpoint.folder / "config.json").read_bytes())["id2label"].values()}


def usual_confidence(checkpoint: Checkpoint) -> float:
    """DETR's scores are a softmax and run much higher than GroundingDINO's."""
    return 0.7 if _is_detr(checkpoint) else 0.35


def _build(checkpoint: Checkpoint) -> Detector:
    return Detr(checkpoint) if _is_detr(checkpoint) else GroundingDino(checkpoint)


ROLE = Role(
    "detector",
    "The model that finds labelled boxes",
    ("IDEA-Research/grounding-dino-tiny", "facebook/detr-resnet-50"),
    _build,
    packages=("torch", "transformers", "timm"),
)
