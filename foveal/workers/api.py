from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from foveal.platform.api import ProjectViewSet
from foveal.platform.models import Membership, Role
from foveal.workers.jobs import cancel_job, retry_job
from foveal.workers.models import Failure, Job
from foveal.workers.progress import Progress, progress_of
from foveal.workers.status import status


class FailureSerializer(serializers.ModelSerializer[Failure]):
    class Meta:
        model = Failure
        fields = ["subject", "reason"]


class ProgressSerializer(serializers.Serializer[Progress]):
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    seconds_left = serializers.FloatField(allow_null=True)
    unserved_queue = serializers.CharField(allow_blank=True)


class JobSerializer(serializers.ModelSerializer[Job]):
    progress = serializers.SerializerMethodField()
    failures = FailureSerializer(many=True)

    class Meta:
        model = Job
        fields = ["id", "title", "state", "error", "stage_title", "progress", "failures", "created_at", "ended_at"]

    @extend_schema_field(ProgressSerializer(allow_null=True))
    def get_progress(self, job: Job) -> object:
        return ProgressSerializer(progress_of(job)).data if job.is_running else None


class Jobs(ProjectViewSet):
    """Background work: imports and runs."""

    model = Job
    serializer_class = JobSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: int) -> Response:
        cancel_job(self.get_object())
        return self.respond(self.get_object())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int) -> Response:
        """Do what failed or was cancelled. Finished items are kept."""
        retry_job(self.get_object())
        return self.respond(self.get_object())


class WorkerSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    queues = serializers.ListField(child=serializers.CharField())
    device = serializers.CharField()
    loaded_models = serializers.ListField(child=serializers.CharField())


class QueueSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    purpose = serializers.CharField()
    workers = serializers.IntegerField()
    working = serializers.IntegerField(help_text="Items, such as images, that workers have in hand.")
    waiting = serializers.IntegerField()


class AllowedModelSerializer(serializers.Serializer[Any]):
    role = serializers.CharField()
    name = serializers.CharField()
    default = serializers.BooleanField()
    loaded = serializers.BooleanField()
    obstacle = serializers.CharField(allow_blank=True, help_text="Why no worker can load it.")


class WorkerStatusSerializer(serializers.Serializer[Any]):
    workers = WorkerSerializer(many=True)
    queues = QueueSerializer(many=True)
    models = AllowedModelSerializer(many=True)


class Workers(APIView):
    @extend_schema(responses=WorkerStatusSerializer)
    def get(self, request: Request) -> Response:
        """The site's workers, queues and allowed models."""
        if not Membership.objects.filter(user=request.user.pk, role__in=Role.RESEARCHER.and_above()).exists():
            raise PermissionDenied("This needs the researcher role in a project.")
        return Response(WorkerStatusSerializer(status()).data)
