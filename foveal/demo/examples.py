"""The demo's runs. Each is found again by its title."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile

from foveal.datasets.models import Dataset
from foveal.demo import names, uploads


class Cost(IntEnum):
    FIRST = 0
    """Finished before the site opens. The rest are left to its workers."""
    NO_MODEL = 1
    MODEL = 2
    LARGE_MODEL = 3


class Example(NamedTuple):
    title: str
    shows: str
    cost: Cost
    kind: str
    methods: Sequence[str] | None = None
    parameters: Mapping[str, Any] = {}
    dataset: str = names.PHOTOGRAPHS
    subset: str | None = None
    limit: int | None = None
    upload: Callable[[Dataset], SimpleUploadedFile] | None = None
    roles: Sequence[str] = ()
    command: str = "make demo"
    """The one that adds it."""


WITH_MODELS = "make demo EXTRAS=models"
WITH_LARGE_MODELS = f"{WITH_MODELS} ARGS=--models=all"
TOP_RANK = f"truth:{names.RANKS}"

EXAMPLES = (
    Example(
        "The order of objects",
        "A sweep of SaRa's threshold, against annotators' orders.",
        Cost.FIRST,
        "object-rank",
        parameters={"order": names.ORDERS, "threshold": [0, 0.3, 0.6, 0.9]},
    ),
    Example(
        "Saliency against clicks",
        "SaRa, classical maps, baselines and the human ceiling. Like every run, it downloads as a report and a bundle.",
        Cost.FIRST,
        "saliency",
    ),
    Example(
        "Ranking regions",
        "Rank-weighted F1 of simple rankers and an uploaded one, with thresholds to try.",
        Cost.FIRST,
        "roi-rank",
        ["clicks", "area", "centre", "annotators"],
        upload=uploads.faces_first,
    ),
    Example(
        "Reconstruction from patches",
        "Cues, selectors and real bitstreams, beside ordinary codecs at the same bytes.",
        Cost.FIRST,
        "reconstruct",
        ["fps+edge", "fps+saliency", "sgc+edge", "layered", "jpeg"],  # The entropy cue would first be compiled.
        {"decoder": "navier-stokes", "scores": "none", "speed": 10},
        limit=2,
    ),
    Example(
        "Removing and adding objects",
        "Inpainting, blending and retargeting, against the true frame.",
        Cost.FIRST,
        "manipulate",
        parameters={"measure_pf": False},
        dataset=names.COLLAGES,
    ),
    Example(
        "Predicting without clicks", "Maps, regions of interest and object orders.", Cost.FIRST, "predict", ["itti"]
    ),
    Example(
        "An uploaded method",
        "A ZIP of maps, which joins the dataset's leaderboard.",
        Cost.NO_MODEL,
        "saliency",
        ["uploaded"],
        upload=uploads.colour_contrast,
    ),
    Example(
        "Saliency against masks",
        "The metrics of salient object detection, on a subset.",
        Cost.NO_MODEL,
        "saliency",
        ["itti", "centre"],
        {"against": "masks"},
        subset=names.FACES,
    ),
    Example(
        "Rate curves",
        "Fidelity against bytes at three budgets, around the annotators' top rank.",
        Cost.NO_MODEL,
        "reconstruct",
        ["fps+edge", "dpp+mix", "sgc+entropy", "layered", "avif"],
        {"roi": TOP_RANK, "budget": [0.05, 0.15, 0.3], "decoder": "telea", "scores": "none", "speed": 10},
        limit=3,
    ),
    Example(
        "Detecting objects",
        "A detector's boxes and SAM's masks, beside the known outlines.",
        Cost.MODEL,
        "segment",
        parameters={"labels": "person, cat, cup, spoon, bowl, motorcycle, bench, bicycle"},
        limit=4,
        roles=["detector", "mask"],
        command=WITH_MODELS,
    ),
    Example(
        "The learned predictor",
        "A readout on DINOv2, cross-validated against SaRa, and saved for images that have no clicks.",
        Cost.MODEL,
        "saliency",
        ["learned", "sara", "centre", "human"],
        {"save_as": "Demo predictor"},
        roles=["features"],
        command=WITH_MODELS,
    ),
    Example(
        "Ranking by an embedding",
        "How much each region resembles its whole image.",
        Cost.MODEL,
        "roi-rank",
        ["clip", "area", "centre", "annotators"],
        roles=["embedding"],
        command=WITH_MODELS,
    ),
    Example(
        "PF and SF",
        "The perceptual and semantic fidelity of reconstructions.",
        Cost.MODEL,
        "reconstruct",
        ["fps+edge", "sgc+saliency", "layered", "jpeg"],
        {"roi": TOP_RANK, "decoder": "telea", "scores": "required"},
        limit=3,
        roles=["perceptual", "embedding"],
        command=WITH_MODELS,
    ),
    Example(
        "Ranking by faces",
        "How much covering each region changes a face's embedding. InsightFace is for non-commercial use.",
        Cost.MODEL,
        "roi-rank",
        ["face", "area", "annotators"],
        subset=names.FACES,
        roles=["face"],
        command=f"{WITH_MODELS},insightface",
    ),
    Example(
        "Reconstruction by diffusion",
        "Stable Diffusion fills the holes between the patches. It is a download of several GB, and slow on a CPU.",
        Cost.LARGE_MODEL,
        "reconstruct",
        ["fps+edge", "jpeg"],
        {"roi": TOP_RANK, "decoder": "diffusion"},
        limit=1,
        roles=["inpainting", "captions"],
        command=WITH_LARGE_MODELS,
    ),
    Example(
        "Removal by diffusion",
        "Stable Diffusion against Telea's inpainting.",
        Cost.LARGE_MODEL,
        "manipulate",
        ["diffusion", "telea"],
        dataset=names.COLLAGES,
        limit=1,
        roles=["inpainting"],
        command=WITH_LARGE_MODELS,
    ),
    Example(
        "Ranking by a language model",
        "The photographs are sent to an OpenAI-compatible service that you name.",
        Cost.LARGE_MODEL,
        "roi-rank",
        ["llm-generic", "area", "annotators"],
        command="FOVEAL_LLM_URL=… FOVEAL_LLM_KEY=… make demo ARGS=--models=all",
    ),
)
