"""The rankers that need a pretrained model. What a model works out is cached, so a repeated run loads none."""

from functools import partial

import numpy as np

from foveal.evaluation.declarations import Parameter
from foveal.evaluation.files import store_artefact
from foveal.evaluation.kinds.roi_rank.candidates import Case
from foveal.evaluation.kinds.roi_rank.methods import METHODS, Detail, Parameters, own_thresholds
from foveal.evaluation.neural import ModelParameter, run_model
from foveal.vision import roi_ranks
from foveal.vision.models import embedding, faces
from foveal.vision.occlusion import face_heatmap
from foveal.vision.overlays import encode_png, heat_overlay, shrink
from foveal.workers.capabilities import can_load
from foveal.workers.stages import GPU

BETA = Parameter("beta", 0.08, "How much clip favours small regions; 0 turns that off.", low=0, high=10)
HEATMAP_SIDE = 1280


@METHODS.declare(
    "clip",
    "How much a region on its own resembles the whole image, in an embedding.",
    ModelParameter(embedding.ROLE),
    BETA,
    own_thresholds("clip"),
    needs=("objects",),
    by_default=partial(can_load, embedding.ROLE, GPU),
)
def clip(case: Case, parameters: Parameters) -> Detail:
    model = run_model(case.entry.run, embedding.ROLE)
    cosines = model.cached(
        case.image,
        ["cosines of isolated views", case.encoded_masks],
        lambda adapter: {"cosines": roi_ranks.view_cosines(adapter.embed, case.pixels, case.masks())},
    )["cosines"].tolist()
    published = parameters["embedding_model"].partition("@")[0] == embedding.PUBLISHED
    return {"scores": cosines, "terms": [["Cosine", cosines]], "published_model": published}


@METHODS.declare(
    "face",
    "How much covering a region changes a face recogniser's embedding.",
    ModelParameter(faces.ROLE),
    own_thresholds("face"),
    needs=("objects",),
    by_default=partial(can_load, faces.ROLE, GPU),
)
def face(case: Case, parameters: Parameters) -> Detail:
    model = run_model(case.entry.run, faces.ROLE)
    found = model.cached(case.image, "heatmap", lambda adapter: face_heatmap(adapter, case.pixels))
    scores, means, shares = np.transpose([roi_ranks.heat_score(found["heatmap"], mask) for mask in case.masks()])
    detail = {
        "scores": scores.tolist(),
        "terms": [["Mean heat", means.tolist()], ["Share with heat", shares.tolist()]],
        "faces": len(found["boxes"]),
        "published_model": parameters["face_model"] == faces.PUBLISHED,
    }
    if not detail["faces"]:
        return detail | {"note": "No face"}
    picture = encode_png(heat_overlay(shrink(found["heatmap"], HEATMAP_SIDE)))
    return detail | {"heatmap": store_artefact(case.entry.run, picture, "png")}
