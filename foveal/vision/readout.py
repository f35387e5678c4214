"""A linear readout that turns patch features into a saliency map."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.saliency_maps import enlarged

FORMAT = 1
SURROUNDS = (1.5, 4.0)  # σ, in patches, of the neighbourhoods that a patch sees besides itself.
SUBDIVISION = 4
UNIFORM_SHARE = 0.02


@dataclass(frozen=True)
class Readout:
    """`filters` is channels × 3, for a patch and its two surrounds. `position` weighs x, y, x² and y²."""

    filters: Array
    position: Array
    blur: float

    def saliency(self, features: Array, shape: tuple[int, ...]) -> Array:
        """The map at an image's size, with a maximum of 255."""
        own, *surrounds = np.moveaxis(features.astype(np.float32) @ self.filters, 2, 0)
        logits = own + sum(map(smoothed, surrounds, SURROUNDS)) + coordinates(features.shape) @ self.position
        field = softmax_map(logits, self.blur)
        return enlarged(field + UNIFORM_SHARE * field.mean(), shape)

    @classmethod
    def mean(cls, readouts: Sequence["Readout"]) -> "Readout":
        return cls(
            np.mean([each.filters for each in readouts], axis=0),
            np.mean([each.position for each in readouts], axis=0),
            float(np.mean([each.blur for each in readouts])),
        )

    def to_bytes(self) -> bytes:
        np.savez(content := io.BytesIO(), format=FORMAT, filters=self.filters, position=self.position, blur=self.blur)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Readout":
        arrays = np.load(io.BytesIO(content))
        if arrays["format"] != FORMAT:
            raise ValueError(f"This readout has format {arrays['format']}, and this release reads format {FORMAT}.")
        return cls(arrays["filters"], arrays["position"], float(arrays["blur"]))


def smoothed(field: Array, sigma: float) -> Array:
    blurred = cv2.GaussianBlur(np.ascontiguousarray(field), (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)
    return blurred.reshape(field.shape)


def coordinates(shape: tuple[int, ...]) -> Array:
    y, x = np.meshgrid(*((2 * np.arange(length) + 1) / length - 1 for length in shape[:2]), indexing="ij")
    return np.stack([x, y, x**2, y**2], axis=2).astype(np.float32)


def softmax_map(logits: Array, blur: float) -> Array:
    """Finer than the patches, and not normalised. `blur` is σ in patches."""
    fine = cv2.resize(logits.astype(np.float32), None, fx=SUBDIVISION, fy=SUBDIVISION, interpolation=cv2.INTER_CUBIC)
    field = np.exp(np.maximum(fine - fine.max(), -50))
    return smoothed(field, blur * SUBDIVISION) if blur else field
