from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import delete_run, launch_run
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
    preset = serializers.CharField(required=False)
    parameters = serializers.JSONField(required=False, help_text="An object. A list of values makes a sweep.")

    def validate_parameters(self, value: object) -> object:
        if not isinstance(value, dict):
            raise serializers.ValidationError("This must be an object of names and values.")
        return value


class Runs(ExportingViewSet):
    model = Run
    serializer_class = RunSerializer
    related = ("job",)

    @extend_schema(request=LaunchSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Launch a run, and poll it until its job is no longer running.

        To send a file, post a multipart form in which the file has its parameter's name and `parameters` is JSON text.
        """
        asked = self.validated(LaunchSerializer)
        kind = find_kind(asked.pop("kind"))
        return self.respond(launch_run(**launch_arguments(kind=kind, files=request.FILES, **asked)), 202)

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a run with its results and files."""
        delete_run(self.get_object())
        return Response(status=204)
