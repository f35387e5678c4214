from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from foveal.annotations.clicks.views.heatmaps import heatmap_response
from foveal.evaluation.models import Run
from foveal.evaluation.truth import frozen_clicks
from foveal.platform.access import Request, fetch


def frozen_heatmap(request: Request, pk: int, image_pk: int) -> HttpResponse:
    run = fetch(request, Run, pk)
    entry = get_object_or_404(run.entries.select_related("image"), image=image_pk, truth__has_key="clicks")
    return heatmap_response(frozen_clicks(entry)[0], entry.image.shape, run.pinned["sigma"])


urlpatterns = [path("runs/<int:pk>/images/<int:image_pk>/heatmap.png", frozen_heatmap, name="run-heatmap")]
