from django.forms import model_to_dict
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.datasets.deletion import delete_dataset, delete_subset
from foveal.datasets.forms import DatasetForm, SubsetForm
from foveal.datasets.importing.service import confirm_import, discard_import, import_uploads
from foveal.datasets.models import Dataset, Image, ImageObject, Import, ObjectSet, Subset
from foveal.datasets.reading.clicks import SPACE_HELP
from foveal.datasets.selection import create_subset, find_subset, images_of, with_label
from foveal.platform.api import ExportingViewSet, ProjectField, ProjectViewSet, VisibleRowField
from foveal.platform.forms import cleaned
from foveal.workers.api import JobSerializer


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    project = serializers.CharField(source="project.slug", read_only=True)

    class Meta:
        model = Dataset
        fields = ["id", "project", "name", "description", "click_sigma", "created_at"]


class ImageSerializer(serializers.ModelSerializer[Image]):
    picture = serializers.HyperlinkedIdentityField("image-display", help_text="An upright JPEG.")

    class Meta:
        model = Image
        fields = ["id", "path", "width", "height", "scene", "group", "frame", "split", "captions", "has_depth"]
        fields += ["dataset", "picture"]


class ImageObjectSerializer(serializers.ModelSerializer[ImageObject]):
    class Meta:
        model = ImageObject
        fields = ["id", "object_set", "label", "mask", "area", "box", "score", "is_crowd"]


class GallerySerializer(serializers.Serializer[None]):
    subset = serializers.CharField(required=False, help_text="Its name.")
    search = serializers.CharField(required=False, help_text="Part of the path.")
    label = serializers.CharField(required=False, help_text="That of an object.")  # type: ignore[assignment]


class ImportSerializer(serializers.ModelSerializer[Import]):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Import
        fields = ["id", "name", "dataset", "layout", "confirmed", "summary", "notes", "job"]


class UploadSerializer(serializers.Serializer[None]):
    project = ProjectField()
    name = serializers.CharField(max_length=100)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    paths = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each file's name with its folders, in the same order."
    )
    space = serializers.CharField(default="", allow_blank=True, max_length=50, help_text=SPACE_HELP)
    review = serializers.BooleanField(default=False, help_text="Store nothing until the import is confirmed.")


class SubsetSerializer(serializers.ModelSerializer[Subset]):
    images = serializers.IntegerField(source="images.count")

    class Meta:
        model = Subset
        fields = ["id", "dataset", "name", "rule", "images"]


class NewSubsetSerializer(serializers.Serializer[None]):
    dataset = VisibleRowField(Dataset)
    name = serializers.CharField()
    folder = serializers.CharField(required=False)
    split = serializers.CharField(required=False)
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    has = serializers.ListField(child=serializers.CharField(), required=False)
    sample = serializers.IntegerField(required=False)
    seed = serializers.IntegerField(required=False)


class ObjectSetSerializer(serializers.ModelSerializer[ObjectSet]):
    class Meta:
        model = ObjectSet
        fields = ["id", "dataset", "name", "origin", "version"]


class Datasets(ExportingViewSet):
    model = Dataset
    serializer_class = DatasetSerializer

    def partial_update(self, request: Request, pk: int) -> Response:
        dataset = self.get_object()
        form = DatasetForm(model_to_dict(dataset) | self.validated(DatasetSerializer, partial=True), instance=dataset)
        cleaned(form)
        return self.respond(form.save())

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a dataset with its studies, tasks, runs and files. Only an owner may."""
        delete_dataset(self.owned_object())
        return Response(status=204)

    @extend_schema(responses=ImageSerializer(many=True), parameters=[GallerySerializer])
    @action(detail=True)
    def images(self, request: Request, pk: int) -> Response:
        dataset, asked = self.get_object(), request.query_params
        images = images_of(dataset, find_subset(dataset, asked.get("subset")))
        images = images.filter(path__icontains=asked.get("search", ""))
        return self.respond_page(with_label(images, asked["label"]) if asked.get("label") else images, ImageSerializer)


class Images(ProjectViewSet):
    model = Image
    serializer_class = ImageSerializer

    @extend_schema(responses=ImageObjectSerializer(many=True))
    @action(detail=True, url_path="objects")
    def current_objects(self, request: Request, pk: int) -> Response:
        """Its objects in the current version of each set."""
        objects = self.get_object().image_objects.filter(removed_in=None).order_by("pk")
        return self.respond_page(objects, ImageObjectSerializer)


class Subsets(ProjectViewSet):
    model = Subset
    serializer_class = SubsetSerializer

    @extend_schema(request=NewSubsetSerializer, responses={201: SubsetSerializer})
    def create(self, request: Request) -> Response:
        """Name the images that meet every given condition."""
        rule = self.validated(NewSubsetSerializer)
        return self.respond(create_subset(dataset=rule.pop("dataset"), **cleaned(SubsetForm(rule))), 201)

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a subset that nothing uses."""
        delete_subset(self.get_object())
        return Response(status=204)


class ObjectSets(ExportingViewSet):
    model = ObjectSet
    serializer_class = ObjectSetSerializer


class Imports(ProjectViewSet):
    model = Import
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]
    related = ("job",)

    @extend_schema(request=UploadSerializer, responses={202: ImportSerializer})
    def create(self, request: Request) -> Response:
        """Upload images, a ZIP or files of annotations. Poll the import until its job is no longer running."""
        upload = self.validated(UploadSerializer)
        return self.respond(import_uploads(options={"space": upload.pop("space")}, **upload), 202)

    @extend_schema(request=None, responses={202: ImportSerializer})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int) -> Response:
        """Store an import that is waiting for review."""
        confirm_import(self.get_object())
        return self.respond(self.get_object(), 202)

    def destroy(self, request: Request, pk: int) -> Response:
        """Discard an import that is waiting for review."""
        discard_import(self.get_object())
        return Response(status=204)
