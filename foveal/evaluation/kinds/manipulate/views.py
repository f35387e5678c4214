"""The two tools that an image's page leads to."""

from base64 import b64encode
from itertools import chain
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from foveal.datasets.models import Image
from foveal.datasets.views.images import OVERLAY_SIDE
from foveal.datasets.zips import zip_stream
from foveal.evaluation.kinds.manipulate.choosing import objects_of
from foveal.evaluation.kinds.manipulate.depth_layers import NO_DEPTH, LayersForm, split_object
from foveal.evaluation.kinds.manipulate.pages import grid_cells
from foveal.evaluation.kinds.manipulate.stimuli import add_to_dataset, default_dataset_name
from foveal.evaluation.kinds.manipulate.what_if import NO_OBJECTS, WhatIfForm
from foveal.platform.access import Request, fetch
from foveal.platform.exports import download_response
from foveal.platform.forms import cleaned, errors_shown_on
from foveal.platform.pages import page
from foveal.vision.layers import Layers
from foveal.vision.overlays import encode_png, shrink


def layers_page(request: Request, pk: int) -> HttpResponse:
    image, template = fetch(request, Image, pk), "evaluation/manipulate/layers.html"
    if not image.has_depth:
        return page(request, template, image=image, lacking=NO_DEPTH)
    largest = objects_of(image).first()
    form = LayersForm(image, request.GET or ({"object": largest.pk} if largest else None))
    shown = None
    if form.is_valid():
        with errors_shown_on(form):
            layered = split_object(image, form.cleaned_data)
            shown = layered.describe() | {"index": _index_picture(layered.layers)}
    query = request.GET.urlencode() or (f"object={largest.pk}" if largest else "")
    return page(request, template, image=image, form=form, shown=shown, query=query)


def _index_picture(layers: Layers) -> str:
    """Each pixel's layer in its colour channels, and clear outside the object."""
    index = shrink(layers.index, OVERLAY_SIDE)
    picture = np.dstack([index.clip(0)] * 3 + [255 * (index >= 0)]).astype(np.uint8)
    return f"data:image/png;base64,{b64encode(encode_png(picture)).decode()}"


def layers_response(image: Image, query: Any) -> StreamingHttpResponse:
    files = split_object(image, cleaned(LayersForm(image, query))).files()
    first = next(files)  # So that an unreadable image is an error, and not a broken download.
    return download_response(zip_stream(chain([first], files)), f"{image.short_path.replace('/', '-')}-layers", "zip")


def layers_download(request: Request, pk: int) -> StreamingHttpResponse:
    return layers_response(fetch(request, Image, pk), request.GET)


def what_if_page(request: Request, pk: int) -> HttpResponse:
    image, template = fetch(request, Image, pk), "evaluation/manipulate/what_if.html"
    if not objects_of(image).exists():
        return page(request, template, image=image, lacking=NO_OBJECTS)
    form, shown = WhatIfForm(image, request.GET), {}
    if form.is_valid():
        with errors_shown_on(form):
            what_if = form.what_if()
            shown = {
                "what_if": what_if,
                "wipe": round(100 * (what_if.removed.box[0] + what_if.removed.box[2] / 2) / image.width),
                "objects": what_if.describe()["objects"],
                "grids": [grid_cells(what_if.outcome[when].ravel().tolist()) for when in ("before", "after")],
                "query": urlencode(form.data),
                "dataset_name": default_dataset_name(image),
                "datasets": image.dataset.project.datasets.order_by("name"),
            }
    return page(request, template, image=image, form=form, **shown)


def what_if_picture(request: Request, pk: int) -> HttpResponse:
    content = WhatIfForm(fetch(request, Image, pk), request.GET).what_if().outcome["preview"].tobytes()
    return HttpResponse(content, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})


@require_POST
def keep_what_if(request: Request, pk: int) -> HttpResponse:
    what_if = WhatIfForm(fetch(request, Image, pk), request.GET).what_if()
    edited = add_to_dataset(what_if=what_if, name=request.POST.get("dataset", ""))
    messages.success(request, f"{edited.dataset} has this image and its original. Start a click study there.")
    return redirect(edited)
