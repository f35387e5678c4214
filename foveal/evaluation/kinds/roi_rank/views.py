from typing import Any

from django import forms
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from foveal.datasets.models import Dataset
from foveal.datasets.selection import having
from foveal.datasets.views.images import OVERLAY_SIDE, png_response
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.kinds.roi_rank import exports
from foveal.evaluation.kinds.roi_rank.candidates import Case
from foveal.evaluation.kinds.roi_rank.ground_truth import truth_choices
from foveal.evaluation.kinds.roi_rank.methods import CEILING, PREDICTIONS
from foveal.evaluation.kinds.roi_rank.reranking import rerank
from foveal.evaluation.kinds.roi_rank.trial import Trial, trial_of
from foveal.evaluation.launching import launch_run
from foveal.evaluation.models import Run
from foveal.platform.access import Request, fetch
from foveal.platform.exports import download_response
from foveal.platform.forms import errors_shown_on, submitted
from foveal.platform.pages import page
from foveal.platform.tables import TABLE_FORMATS
from foveal.vision.overlays import fitted_shape, mask_overlay, shrink
from foveal.vision.roi_ranks import isolated_view

RANK_COLOURS = ("#9a9a9a", "#3b528b", "#21918c", "#fde725", "#f0562e")
THUMBNAIL_SIDE = 480


class PredictionsForm(forms.Form):
    predictions = forms.FileField(help_text=f"{PREDICTIONS.help} The file's name becomes the method's.")
    ground_truth = forms.ChoiceField()

    def __init__(self, dataset: Dataset, **options: Any) -> None:
        super().__init__(**options)
        choice: Any = self.fields["ground_truth"]
        choice.choices = truth_choices(dataset)


def predictions(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    form = PredictionsForm(dataset, initial=request.GET.dict(), **submitted(request))
    if form.is_valid():
        baselines = ["area", "centre"] if having(dataset.images.all(), ["objects"]).exists() else []
        with errors_shown_on(form):
            arguments = launch_arguments(
                kind=find_kind("roi-rank"),
                dataset=dataset,
                methods=[*baselines, CEILING],
                parameters={"ground_truth": form.cleaned_data["ground_truth"], "only_ranked": True},
                files={"predictions": form.cleaned_data["predictions"]},
            )
            return redirect(launch_run(**arguments))
    return page(request, "evaluation/roi-rank/predictions.html", form=form, dataset=dataset)


def finished_trial(run: Run, query: Any) -> Trial:
    if run.kind != "roi-rank" or not run.summary:
        raise Http404
    return trial_of(run, find_kind(run.kind), query)


@require_POST
def keep_trial(request: Request, pk: int) -> HttpResponse:
    return redirect(rerank(trial=finished_trial(fetch(request, Run, pk), request.GET)))


def download(request: Request, pk: int, name: str, extension: str) -> StreamingHttpResponse:
    """A file with the dashboard's present settings."""
    trial = finished_trial(fetch(request, Run, pk), request.GET)
    stem = f"{trial.stored}-{name}{'-trial' if trial.differs else ''}"
    if name in exports.TABLES and extension in TABLE_FORMATS:
        return download_response(TABLE_FORMATS[extension](exports.TABLES[name](trial)), stem, extension)
    if (name, extension) != ("ranks", "json"):
        raise Http404
    configuration = get_object_or_404(trial.stored.configurations, label=request.GET.get("method", ""))
    return download_response(exports.exchange_file(trial, configuration), f"{stem}-{configuration.label}", extension)


def _case(request: Request, pk: int, image_pk: int) -> Case:
    entries = fetch(request, Run, pk).entries.select_related("image__dataset")
    return Case(get_object_or_404(entries, image=image_pk, truth__has_key="candidates"))


def rank_layer(request: Request, pk: int, image_pk: int) -> HttpResponse:
    """The candidates, coloured by the digits of `ranks`."""
    case, ranks = _case(request, pk, image_pk), request.GET.get("ranks", "")
    if len(ranks) != len(case.candidates) or ranks.strip("01234"):
        raise Http404
    side = THUMBNAIL_SIDE if "small" in request.GET else OVERLAY_SIDE
    largest_first = sorted(range(len(ranks)), key=lambda index: -case.candidates[index]["share"])
    masks = (
        (shrink(case.mask(index).view("uint8"), side) > 0, RANK_COLOURS[int(ranks[index])]) for index in largest_first
    )
    return png_response(mask_overlay(fitted_shape(case.image.shape, side), masks))


def candidate_view(request: Request, pk: int, image_pk: int, index: int) -> HttpResponse:
    case = _case(request, pk, image_pk)
    if index >= len(case.candidates):
        raise Http404
    return png_response(shrink(isolated_view(case.pixels, case.mask(index)), THUMBNAIL_SIDE))
