from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.annotations.ranks.models import GroundTruth, GroundTruthImage
from foveal.platform.api import ExportingViewSet


class GroundTruthSerializer(serializers.ModelSerializer[GroundTruth]):
    class Meta:
        model = GroundTruth
        exclude = ["file_hash"]


class TruthImageSerializer(serializers.ModelSerializer[GroundTruthImage]):
    path = serializers.CharField(source="image.path")

    class Meta:
        model = GroundTruthImage
        fields = ["image", "path", "answer", "answers", "settled_by", "flags"]


class GroundTruths(ExportingViewSet):
    """Frozen and imported versions of ground truth. They cannot be changed."""

    model = GroundTruth
    serializer_class = GroundTruthSerializer

    @extend_schema(responses=TruthImageSerializer(many=True))
    @action(detail=True)
    def images(self, request: Request, pk: int) -> Response:
        """Each image's agreed answer, and who said what."""
        entries = self.get_object().entries.select_related("image").order_by("image__path")
        return self.respond_page(entries, TruthImageSerializer)
