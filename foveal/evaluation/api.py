from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import launch_run
from foveal.evaluation.models import Run
from foveal.platform.api import ExportingViewSet, VisibleRowField
from foveal.workers.api import JobSerializer


class RunSerializer(serializers.ModelSerializer[Run]):
    job = JobSerializer()

    class Meta:
        model = Run
        fields = ["id", "dataset", "kind", "parameters", "pinned", "versions", "simulated", "summary", "job"]


class LaunchSerializer(serializers.Serializer[None]):
    dataset = VisibleRowField(Dataset)
    kind = serializers.CharField(help_text="Such as `saliency`.")
    subset = serializers.CharField(required=False, help_text="A subset's name.")
    limit = serializers.IntegerField(required=False, min_value=1)
    methods = serializers.ListField(child=serializers.CharField(), required=False)
    parameters = serializers.DictField(required=False)


class Runs(ExportingViewSet):
    model = Run
    serializer_class = RunSerializer
    related = ("job",)

    @extend_schema(request=LaunchSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Launch a run. Poll it until its job is no longer running."""
        asked = self.validated(LaunchSerializer)
        kind = find_kind(asked.pop("kind"))
        return self.respond(launch_run(**launch_arguments(kind=kind, **asked)), 202)
