from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from foveal.evaluation.api import RunSerializer
from foveal.evaluation.kinds.roi_rank.reranking import rerank
from foveal.evaluation.kinds.roi_rank.trial import Trial, TrialForm
from foveal.evaluation.kinds.roi_rank.views import finished_trial
from foveal.evaluation.models import Run
from foveal.platform.access import visible
from foveal.platform.errors import FovealError


class RerankSerializer(serializers.Serializer[None]):
    ground_truth = serializers.CharField(required=False, help_text="A version's name.")
    thresholds = serializers.CharField(required=False, help_text="`auto`, `run`, `image` or `fitted`.")
    beta = serializers.FloatField(required=False, help_text="The size compensation of `clip`.")
    clip_thresholds = serializers.CharField(
        required=False, help_text="Three rising numbers. Each method with scores has such a field."
    )


class TrialSerializer(RerankSerializer):
    weights = serializers.CharField(required=False, help_text="Of ranks 1 to 4, such as `1,2,3,4`.")
    f_beta = serializers.FloatField(required=False)


def _trial(request: Request, pk: int, settings: Any) -> Trial:
    if not isinstance(settings, dict):
        raise serializers.ValidationError({"detail": "Send an object of names and values."})
    run = get_object_or_404(visible(Run, request.user), pk=pk)  # type: ignore[arg-type]
    trial = finished_trial(run, settings)
    known = TrialForm(run, trial.kind, {}).fields
    if unknown := set(settings) - set(known):
        raise FovealError(f"{run} has no setting {min(unknown)!r}. It has {', '.join(known)}.")
    return trial


class Agreement(APIView):
    @extend_schema(parameters=[TrialSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """A finished roi-rank run's summary with other weights, thresholds or ground truth. Nothing is stored.

        `transitions` has, for each method, the pairs by true rank (rows) and predicted rank, from 1 to 4.
        """
        trial = _trial(request, pk, request.query_params)
        transitions = {label: each.tables.sum(0)[1:, 1:].tolist() for label, each in trial.agreements.items()}
        return Response(trial.run.summary | {"transitions": transitions, "simulated": trial.run.simulated})


class Rerank(APIView):
    @extend_schema(request=RerankSerializer, responses={202: RunSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Launch a run that takes over this roi-rank run's scores, with other thresholds or ground truth."""
        return Response(RunSerializer(rerank(trial=_trial(request, pk, request.data))).data, status=202)
