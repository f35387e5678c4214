from django.http import HttpResponse

from foveal.annotations.clicks.queries import points_of, valid_clicks
from foveal.datasets.models import Image
from foveal.datasets.views.images import png_response
from foveal.platform.access import Request, fetch
from foveal.vision import density
from foveal.vision.arrays import Array
from foveal.vision.overlays import fitted_shape, heat_overlay

HEATMAP_SIDE = 400


def heatmap_response(points: Array, shape: tuple[int, int], sigma: float) -> HttpResponse:
    height, width = fitted_shape(shape, HEATMAP_SIDE)
    scaled = (points * (width / shape[1], height / shape[0])).clip(0, (width - 1, height - 1))
    return png_response(heat_overlay(density(scaled, (height, width), sigma=sigma)))


def heatmap(request: Request, pk: int, source_pk: int | None = None) -> HttpResponse:
    image = fetch(request, Image, pk)
    clicks = valid_clicks().filter(image=image, **({"source": source_pk} if source_pk else {}))
    return heatmap_response(points_of(clicks), image.shape, image.dataset.click_sigma)
