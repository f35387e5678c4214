from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.datasets.importing.service import import_uploads
from foveal.datasets.models import Dataset, Image, Import
from foveal.platform.api import ExportingViewSet, ProjectField, ProjectViewSet
from foveal.workers.api import JobSerializer


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    project = serializers.CharField(source="project.slug")

    class Meta:
        model = Dataset
        fields = ["id", "project", "name", "description", "click_sigma", "created_at"]


class ImageSerializer(serializers.ModelSerializer[Image]):
    class Meta:
        model = Image
        fields = ["id", "path", "width", "height", "scene", "group", "frame", "split", "has_depth"]


class ImportSerializer(serializers.ModelSerializer[Import]):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Import
        fields = ["id", "name", "dataset", "layout", "confirmed", "summary", "job"]


class UploadSerializer(serializers.Serializer[None]):
    project = ProjectField()
    name = serializers.CharField(max_length=100)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)


class Datasets(ExportingViewSet):
    model = Dataset
    serializer_class = DatasetSerializer

    @extend_schema(responses=ImageSerializer(many=True))
    @action(detail=True)
    def images(self, request: Request, pk: int) -> Response:
        images = self.paginate_queryset(self.get_object().images.order_by("path"))
        return self.get_paginated_response(ImageSerializer(images, many=True).data)


class Imports(ProjectViewSet):
    model = Import
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]
    related = ("job",)

    @extend_schema(request=UploadSerializer, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Upload images or a ZIP. Poll the import until its job is no longer running."""
        return self.respond(import_uploads(**self.validated(UploadSerializer), review=False), 202)
