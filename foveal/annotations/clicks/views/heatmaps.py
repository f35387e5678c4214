from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from foveal.annotations.clicks.queries import points_of, valid_clicks
from foveal.datasets.models import Image
from foveal.datasets.views.images import png_response
from foveal.platform.access import Request, fetch
from foveal.vision.arrays import Array
from foveal.vision.heatmaps import small_density
from foveal.vision.overlays import heat_overlay

HEATMAP_SIDE = 400


def heatmap_response(points: Array, shape: tuple[int, int], sigma: float) -> HttpResponse:
    return png_response(heat_overlay(small_density(points, shape, side=HEATMAP_SIDE, sigma=sigma)))


def heatmap(request: Request, pk: int, source_pk: int | None = None) -> HttpResponse:
    image = fetch(request, Image, pk)
    clicks = valid_clicks().filter(image=image)
    if source_pk:
        clicks = clicks.filter(source=get_object_or_404(image.dataset.click_sources, pk=source_pk))
    response = heatmap_response(points_of(clicks), image.shape, image.dataset.click_sigma)
    if "clicks" in request.GET:  # A live page names the count, so an unchanged map need not be drawn again.
        response["Cache-Control"] = "private, max-age=60"
    return response
