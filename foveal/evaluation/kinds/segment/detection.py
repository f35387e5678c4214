"""From an image to labelled masks. What a model says is cached before any threshold is applied."""

from collections.abc import Sequence

import numpy as np

from foveal.annotations.proposals.embeddings import sam_embedding
from foveal.datasets.files import read_pixels
from foveal.datasets.models import Image
from foveal.evaluation.kinds.segment.labels import FACE, parse_labels
from foveal.evaluation.models import Run
from foveal.evaluation.neural import cache_entry, run_model
from foveal.vision.arrays import Array, Pixels
from foveal.vision.candidates import Candidate
from foveal.vision.masks import encode_mask
from foveal.vision.models import detector, faces, sam
from foveal.workers.cache import Arrays


def needs_face_model(run: Run) -> bool:
    known = detector.vocabulary(run_model(run, detector.ROLE).checkpoint)
    return known is not None and FACE not in known and FACE in parse_labels(run.parameters["labels"])


def detect(run: Run, image: Image) -> list[Candidate]:
    model, labels = run_model(run, detector.ROLE), parse_labels(run.parameters["labels"])
    found = model.cached(image, labels, lambda adapter: adapter.detect(read_pixels(image), labels))
    rows = [
        (labels[position], box, score)
        for position, box, score in zip(found["labels"], found["boxes"], found["scores"], strict=True)
        if score >= run.pinned["confidence"]
    ]
    if needs_face_model(run):
        found = run_model(run, faces.ROLE).cached(image, "boxes", lambda adapter: _faces(adapter, read_pixels(image)))
        rows += [(FACE, box, score) for box, score in zip(found["boxes"], found["scores"], strict=True)]
    masks = _masks(run, image, [box for _, box, _ in rows])
    return [Candidate(label, mask, round(float(score), 4)) for (label, _, score), mask in zip(rows, masks, strict=True)]


def _faces(model: faces.FaceModel, pixels: Pixels) -> Arrays:
    found = model.detect(pixels)
    boxes = np.reshape([face.box for face in found], (-1, 4)).clip(0, np.tile(pixels.shape[1::-1], 2))
    return {"boxes": boxes, "scores": np.array([face.score for face in found])}


def _masks(run: Run, image: Image, boxes: Sequence[Array]) -> list[str]:
    model = run_model(run, sam.ROLE)
    entries = [cache_entry(image, sam.ROLE, model.checkpoint.revision, box.tolist()) for box in boxes]
    masks = {entry: str(arrays["mask"]) for entry in entries if (arrays := entry.read())}
    if missing := {entry: box for entry, box in zip(entries, boxes, strict=True) if entry not in masks}:
        made = model.adapter.masks(sam_embedding(image, model.checkpoint), image.shape, np.array([*missing.values()]))
        for entry, mask in zip(missing, made, strict=True):
            masks[entry] = encode_mask(mask)
            entry.write({"mask": np.array(masks[entry])})
    return [masks[entry] for entry in entries]
