from itertools import cycle

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from foveal.datasets.files import Variant, content_name, read_depth
from foveal.datasets.models import Image, ImageObject, ObjectSet
from foveal.datasets.queries import on_images
from foveal.platform.access import Request, fetch
from foveal.platform.pages import page
from foveal.platform.storage import unchanging_file_response
from foveal.vision.arrays import Pixels
from foveal.vision.masks import decode_mask
from foveal.vision.overlays import PALETTE, depth_overlay, encode_png, fitted_shape, mask_overlay, shrink

OVERLAY_SIDE = 1280


def png_response(picture: Pixels) -> HttpResponse:
    return HttpResponse(encode_png(picture), content_type="image/png", headers={"Cache-Control": "private, no-cache"})


def rendition_response(image: Image, variant: Variant) -> HttpResponseBase:
    return unchanging_file_response(content_name(image.dataset.project_id, image.file_hash, variant), "image/jpeg")


def _coloured_objects(image: Image, object_set: ObjectSet) -> list[tuple[ImageObject, str]]:
    """Largest first, so that small objects are drawn on top."""
    objects = on_images(object_set.current(), [image.pk]).order_by("-area", "pk")
    return list(zip(objects, cycle(PALETTE), strict=False))


def image_page(request: Request, pk: int) -> HttpResponse:
    image = fetch(request, Image, pk)
    siblings = image.dataset.images.order_by("path")
    object_sets = [(each, _coloured_objects(image, each)) for each in image.dataset.object_sets.all()]
    return page(
        request,
        "datasets/image.html",
        image=image,
        dataset=image.dataset,
        object_sets=[(object_set, objects) for object_set, objects in object_sets if objects],
        previous=siblings.filter(path__lt=image.path).last(),
        next=siblings.filter(path__gt=image.path).first(),
    )


def rendition(request: Request, pk: int, variant: Variant) -> HttpResponseBase:
    return rendition_response(fetch(request, Image, pk), variant)


def depth(request: Request, pk: int) -> HttpResponse:
    field = read_depth(fetch(request, Image, pk))
    if field is None:
        raise Http404
    return png_response(depth_overlay(shrink(field, OVERLAY_SIDE)))


def masks(request: Request, pk: int, set_pk: int) -> HttpResponse:
    image = fetch(request, Image, pk)
    objects = _coloured_objects(image, get_object_or_404(image.dataset.object_sets, pk=set_pk))
    shrunk = (
        (shrink(decode_mask(each.mask, image.shape).view("uint8"), OVERLAY_SIDE) > 0, hue) for each, hue in objects
    )
    return png_response(mask_overlay(fitted_shape(image.shape, OVERLAY_SIDE), shrunk))
