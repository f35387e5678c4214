"""Which pixels a face recogniser depends on, found by covering them (Villata 2026)."""

from itertools import product

import cv2
import numpy as np

from foveal.vision.arrays import Array, Pixels, require_rgb
from foveal.vision.models.faces import FaceModel

# The published square is 16 pixels of a 112-pixel crop, at a stride of 8: two of 14 steps. Other crops scale it.
STEPS, STEPS_PER_SQUARE = 14, 2
BATCH = 32


def squares(side: int) -> list[tuple[slice, slice]]:
    edges = np.linspace(0, side, STEPS + 1).round().astype(int)
    spans = [slice(start, end) for start, end in zip(edges, edges[STEPS_PER_SQUARE:], strict=False)]
    return list(product(spans, spans))


def occlusion_drops(model: FaceModel, crop: Pixels) -> Array:
    """For each pixel of an aligned crop, the mean of 1 − cosine over the squares that cover it."""
    covered = squares(model.side)
    crops = np.repeat(crop[None], 1 + len(covered), axis=0)
    fill = crop.mean(axis=(0, 1)).round()
    for occluded, square in zip(crops[1:], covered, strict=True):
        occluded[square] = fill
    rows = np.concatenate([model.embed(crops[start : start + BATCH]) for start in range(0, len(crops), BATCH)])
    rows = rows.astype(float) / np.linalg.norm(rows.astype(float), axis=1, keepdims=True)
    total, count = np.zeros((2, model.side, model.side), np.float32)
    for drop, square in zip(1 - rows[1:] @ rows[0], covered, strict=True):
        total[square] += drop
        count[square] += 1
    return np.asarray(total / count)


def face_heatmap(model: FaceModel, image: Pixels) -> dict[str, Array]:
    """`heatmap`, 8 bits at the image's size and zero without a face, and the faces' n × 4 `boxes`."""
    require_rgb(image)
    faces, heat = model.detect(image), np.zeros(image.shape[:2], np.float32)
    for face in faces:
        drops = occlusion_drops(model, np.asarray(cv2.warpAffine(image, face.to_crop, (model.side, model.side))))
        back = cv2.warpAffine(drops, face.to_crop, image.shape[1::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        np.maximum(heat, back, out=heat)
    scaled = (heat - heat.min()) / (np.ptp(heat) or 1)
    return {
        "heatmap": (255 * scaled).round().astype(np.uint8),
        "boxes": np.array([face.box for face in faces], float).reshape(-1, 4),
    }
