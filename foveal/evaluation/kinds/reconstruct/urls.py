from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from foveal.datasets.models import Dataset
from foveal.evaluation.files import artefact_response, read_artefact
from foveal.evaluation.forms import LaunchForm
from foveal.evaluation.kinds.reconstruct.estimate import estimate
from foveal.evaluation.kinds.reconstruct.kind import KIND
from foveal.evaluation.kinds.reconstruct.model_needs import PURPOSES, obstacle
from foveal.evaluation.kinds.reconstruct.pictures import preview, what_was_sent
from foveal.evaluation.kinds.reconstruct.regions import frozen_region
from foveal.evaluation.kinds.reconstruct.report import Report
from foveal.evaluation.kinds.reconstruct.tables import SHEETS
from foveal.evaluation.models import Result, Run
from foveal.platform.access import Request, fetch
from foveal.platform.errors import FovealError
from foveal.platform.exports import download_response
from foveal.platform.pages import page
from foveal.platform.tables import TABLE_FORMATS
from foveal.vision.overlays import PALETTE, encode_png, mask_overlay, shrink

OVERLAY_SIDE = 1024


@require_POST
def outlook(request: Request, pk: int) -> HttpResponse:
    """The time that the launch form's run would take, and which of its models the workers can load."""
    form, template = (
        LaunchForm(KIND, fetch(request, Dataset, pk), data=request.POST),
        "evaluation/reconstruct/outlook.html",
    )
    try:
        launch = form.launch_arguments()
        expected = estimate(launch)
    except FovealError as error:
        return page(request, template, problem=str(error))
    chosen = launch["parameters"]
    models = [(purpose, chosen[f"{role.name}_model"], obstacle(role, chosen)) for purpose, role in PURPOSES.items()]
    return page(request, template, estimate=expected, models=models)


def sheet(request: Request, pk: int, name: str, extension: str) -> StreamingHttpResponse:
    run = fetch(request, Run, pk)
    if "study" not in run.summary or name not in SHEETS or extension not in TABLE_FORMATS:
        raise Http404
    table = SHEETS[name](Report(run, request.GET)).table()
    return download_response(TABLE_FORMATS[extension](table), f"{run}-{name}", extension)


@cache_control(private=True, max_age=86400)
def region(request: Request, pk: int, image_pk: int) -> HttpResponse:
    entry = get_object_or_404(fetch(request, Run, pk).entries, image=image_pk, truth__has_key="roi")
    mask = shrink(frozen_region(entry).view("uint8"), OVERLAY_SIDE).view(bool)
    return HttpResponse(encode_png(mask_overlay(mask.shape, [(mask, PALETTE[1])])), content_type="image/png")


def picture(request: Request, pk: int, result_pk: int) -> FileResponse:
    run = fetch(request, Run, pk)
    result = get_object_or_404(Result, pk=result_pk, configuration__run=run, detail__has_key="picture")
    return artefact_response(run, result.detail["picture"])


@cache_control(private=True, max_age=86400)
def sent(request: Request, pk: int, result_pk: int) -> HttpResponse:
    run = fetch(request, Run, pk)
    result = get_object_or_404(Result, pk=result_pk, configuration__run=run, detail__bitstream__endswith=".fvl")
    return HttpResponse(
        preview(what_was_sent(read_artefact(run, result.detail["bitstream"]))), content_type="image/jpeg"
    )


urlpatterns = [
    path("datasets/<int:pk>/reconstruct-outlook/", outlook, name="reconstruct-outlook"),
    path("runs/<int:pk>/study/<slug:name>.<slug:extension>", sheet, name="reconstruct-sheet"),
    path("runs/<int:pk>/images/<int:image_pk>/region.png", region, name="reconstruct-region"),
    path("runs/<int:pk>/reconstructions/<int:result_pk>.jpg", picture, name="reconstruct-picture"),
    path("runs/<int:pk>/sent/<int:result_pk>.jpg", sent, name="reconstruct-sent"),
]
