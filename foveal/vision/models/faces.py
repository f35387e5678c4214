"""Finding and embedding faces, with InsightFace or dlib."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from foveal.vision.arrays import Array, Pixels
from foveal.vision.models import Checkpoint, Role
from foveal.vision.models.checkpoints import is_folder, locate
from foveal.vision.models.dlib_network import DlibNetwork

PUBLISHED = "buffalo_s"

DLIB_LANDMARKS = "shape_predictor_5_face_landmarks.dat"
DLIB_NETWORK = "dlib_face_recognition_resnet_model_v1.dat"


@dataclass(frozen=True)
class Face:
    box: Array
    """Left, top, right and bottom."""
    score: float
    to_crop: Array
    """The 2 × 3 matrix that takes the image to the aligned crop."""


class FaceModel(ABC):
    side: int
    """Of an aligned crop."""

    @abstractmethod
    def detect(self, image: Pixels) -> list[Face]: ...

    @abstractmethod
    def embed(self, crops: Pixels) -> Array:
        """A row for each of n × side × side × 3 aligned crops."""


class InsightFace(FaceModel):
    def __init__(self, checkpoint: Checkpoint) -> None:
        from insightface.app import FaceAnalysis

        pack = FaceAnalysis(str(checkpoint.folder), allowed_modules=["detection", "recognition"])
        pack.prepare(ctx_id=0, det_size=(640, 640))
        self.detector, self.network = pack.models["detection"], pack.models["recognition"]
        self.side = self.network.input_size[0]

    def detect(self, image: Pixels) -> list[Face]:
        from insightface.utils.face_align import estimate_norm

        rows, landmarks = self.detector.detect(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
        return [
            Face(row[:4], float(row[4]), estimate_norm(points, self.side))
            for row, points in zip(rows, landmarks, strict=True)
        ]

    def embed(self, crops: Pixels) -> Array:
        return np.asarray(self.network.get_feat([cv2.cvtColor(crop, cv2.COLOR_RGB2BGR) for crop in crops]))


class Dlib(FaceModel):
    side = 150
    # Where dlib's network expects the corners of the eyes and the base of the nose, before 25% of padding.
    TEMPLATE = np.array([[0.8596, 0.2135], [0.6461, 0.2290], [0.1206, 0.2137], [0.3341, 0.2291], [0.4901, 0.6278]])
    SEARCH_SIDE = 1600

    def __init__(self, checkpoint: Checkpoint) -> None:
        import dlib

        self.detector = dlib.get_frontal_face_detector()
        self.landmarks = dlib.shape_predictor(str(checkpoint.folder / DLIB_LANDMARKS))
        self.network = DlibNetwork(checkpoint.folder / DLIB_NETWORK)

    def detect(self, image: Pixels) -> list[Face]:
        from skimage.transform import estimate_transform

        # The detector's window is 80 pixels wide, so small images are enlarged.
        scale = min(2, self.SEARCH_SIDE / max(image.shape))
        size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
        searched = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR if scale > 1 else cv2.INTER_AREA)
        targets = (self.TEMPLATE + 0.25) / 1.5 * self.side
        faces = []
        for box, margin, _ in zip(*self.detector.run(searched), strict=True):
            points = (
                np.array([[part.x, part.y] for part in self.landmarks(searched, box).parts()]) + 0.5
            ) / scale - 0.5
            to_crop = estimate_transform("similarity", points, targets).params[:2]  # type: ignore[no-untyped-call]
            corners = np.array([box.left(), box.top(), box.right() + 1, box.bottom() + 1]) / scale
            faces.append(Face(corners, float(1 / (1 + np.exp(-margin))), to_crop))
        return faces

    def embed(self, crops: Pixels) -> Array:
        return self.network(crops)


def _is_dlib(name: str) -> bool:
    return is_folder(name) and not any(Path(name).expanduser().glob("*.onnx"))


def _locate(name: str) -> Checkpoint:
    """A name that is not a folder is one of InsightFace's packs, which it fetches itself."""
    if is_folder(name):
        return locate(name)
    from insightface.utils import ensure_available

    return replace(locate(ensure_available("models", name)), name=name)


def _build(checkpoint: Checkpoint) -> FaceModel:
    return Dlib(checkpoint) if _is_dlib(checkpoint.name) else InsightFace(checkpoint)


ROLE = Role(
    "face",
    "The model that finds and embeds faces",
    (PUBLISHED,),
    _build,
    packages=lambda name: ("dlib", "torch") if _is_dlib(name) else ("insightface",),
    locate=_locate,
    remedy="Install Foveal's `insightface` extra, or its `dlib` and `models` extras for a folder of dlib's models.",
)
