"""Rank maps in colour, to lay over an image."""

from collections.abc import Sequence

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from foveal.datasets.models import Image
from foveal.evaluation.files import read_artefact, store_artefact
from foveal.evaluation.models import Result, Run
from foveal.evaluation.truth import masks_of
from foveal.platform.access import Request, fetch
from foveal.vision.arrays import Mask
from foveal.vision.ordering import RANK_LEVELS, paint_ranks
from foveal.vision.overlays import encode_png, shrink

SIDE = 800
VEIL = (150, 150, 150, 190)  # Keeps the background's own colours from being read as ranks.
# Viridis, which is read by lightness alone as rank maps are.
LEGEND = {"first": "#fde725", "second": "#5ec962", "third": "#21918c", "fourth": "#3b528b", "fifth": "#440154"}


def rank_picture(image: Image, masks: Sequence[Mask]) -> bytes:
    colours = np.full((256, 4), VEIL, np.uint8)
    colours[list(RANK_LEVELS)] = [list(bytes.fromhex(f"{colour[1:]}ff")) for colour in LEGEND.values()]
    return encode_png(colours[shrink(paint_ranks(masks, image.shape), SIDE)])


def store_rank_picture(run: Run, image: Image, masks: Sequence[Mask]) -> str:
    return store_artefact(run, rank_picture(image, masks), "png")


def rank_map(request: Request, pk: int, result_pk: int, predicted: bool) -> HttpResponse:
    run = fetch(request, Run, pk)
    result = get_object_or_404(Result.objects.filter(configuration__run=run), pk=result_pk)
    if predicted and "picture" in result.detail:
        return HttpResponse(read_artefact(run, result.detail["picture"]), "image/png")
    frozen = run.entries.get(image=result.image).truth or {}
    order = result.detail.get("order", []) if predicted else result.detail.get("true", frozen.get("order", []))
    masks = masks_of(result.image.image_objects.filter(pk__in=order[: len(LEGEND)]), result.image)
    return HttpResponse(rank_picture(result.image, [masks[pk] for pk in order if pk in masks]), "image/png")


urlpatterns = [
    path("runs/<int:pk>/results/<int:result_pk>/true-ranks.png", rank_map, {"predicted": False}, name="true-ranks"),
    path("runs/<int:pk>/results/<int:result_pk>/ranks.png", rank_map, {"predicted": True}, name="predicted-ranks"),
]
