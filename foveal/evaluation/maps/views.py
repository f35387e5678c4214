"""Saved predictors, on pages and in the API."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request as ApiRequest
from rest_framework.response import Response

from foveal.evaluation.maps.predictors import save_predictor
from foveal.evaluation.models import Predictor, Run
from foveal.platform.access import Request, enter, fetch
from foveal.platform.api import ExportingViewSet, VisibleRowField
from foveal.platform.errors import FovealError
from foveal.platform.exports import register_export
from foveal.platform.pages import page

register_export(Predictor, "readout", "The readout", {"npz": lambda predictor: [bytes(predictor.readout)]})


def predictor_list(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    predictors, datasets = project.predictors.defer("readout"), project.datasets.order_by("name")
    return page(request, "evaluation/predictors.html", predictors=predictors, datasets=datasets)


@require_POST
def save(request: Request, pk: int) -> HttpResponse:
    run = fetch(request, Run, pk)
    try:
        save_predictor(run=run, name=request.POST.get("name", ""))
    except FovealError as error:
        messages.error(request, str(error))
        return redirect(run)
    return redirect("predictors", run.dataset.project.slug)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    predictor = fetch(request, Predictor, pk)
    predictor.delete()
    return redirect("predictors", predictor.project.slug)


class PredictorSerializer(serializers.ModelSerializer[Predictor]):
    class Meta:
        model = Predictor
        fields = ["id", "name", "checkpoint", "origin", "simulated", "created_at"]


class SavePredictorSerializer(serializers.Serializer[None]):
    run = VisibleRowField(Run, help_text="A run that fitted `learned`.")
    name = serializers.CharField()


class Predictors(mixins.DestroyModelMixin, ExportingViewSet):
    model = Predictor
    serializer_class = PredictorSerializer

    @extend_schema(request=SavePredictorSerializer, responses={201: PredictorSerializer})
    def create(self, request: ApiRequest) -> Response:
        """Save what a run fitted. Apply it by launching a run with the parameter `predictor`."""
        return self.respond(save_predictor(**self.validated(SavePredictorSerializer)), 201)
