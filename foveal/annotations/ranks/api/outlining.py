"""Masks that the workbench offers for a click or a box. Nothing is stored."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.annotations import proposals
from foveal.annotations.ranks.access import viewable_entries
from foveal.annotations.ranks.models import TaskImage
from foveal.datasets.files import read_depth, read_pixels
from foveal.platform.api import BaseViewSet
from foveal.platform.errors import FovealError
from foveal.vision.masks import encode_mask
from foveal.vision.selection import select_object


class ClickSerializer(serializers.Serializer[None]):
    x = serializers.FloatField()
    y = serializers.FloatField()


class PromptPointSerializer(ClickSerializer):
    on_object = serializers.BooleanField(default=True)


class PromptSerializer(serializers.Serializer[None]):
    points = serializers.ListField(child=PromptPointSerializer(), default=list, help_text="All of them so far.")
    box = serializers.ListField(
        child=serializers.FloatField(), required=False, min_length=4, max_length=4, help_text="Two opposite corners."
    )


class MaskSerializer(serializers.Serializer[None]):
    mask = serializers.CharField(allow_null=True, help_text="COCO's compressed run lengths; null if not ready.")


class ReadySerializer(serializers.Serializer[None]):
    ready = serializers.BooleanField()


class Outlining(BaseViewSet):
    queryset = TaskImage.objects.none()

    def get_queryset(self) -> QuerySet[TaskImage]:
        return viewable_entries(self.user)

    @extend_schema(request=ClickSerializer, responses=MaskSerializer)
    @action(detail=True, methods=["post"])
    def select(self, request: Request, pk: int) -> Response:
        """The object at a pixel, from colour and depth. It needs no model and no worker."""
        image, click = self.get_object().image, self.validated(ClickSerializer)
        if not (0 <= click["x"] <= image.width and 0 <= click["y"] <= image.height):
            raise FovealError("The point must lie within the image.")
        mask = select_object(read_pixels(image), (click["x"], click["y"]), read_depth(image))
        return Response({"mask": encode_mask(mask)})

    @extend_schema(request=None, responses=ReadySerializer)
    @action(detail=True, methods=["post"])
    def prepare(self, request: Request, pk: int) -> Response:
        """Have a worker prepare the image for SAM. Ask every second until it is ready."""
        image = self.get_object().image
        if reason := proposals.why_unavailable():
            raise FovealError(reason)
        return Response({"ready": proposals.prepare_image(image)})

    @extend_schema(request=PromptSerializer, responses=MaskSerializer)
    @action(detail=True, methods=["post"])
    def propose(self, request: Request, pk: int) -> Response:
        """SAM's mask for points, a box or both."""
        image, prompt = self.get_object().image, self.validated(PromptSerializer)
        points = [(each["x"], each["y"], each["on_object"]) for each in prompt["points"]]
        proposal = proposals.propose_mask(image, points=points, box=prompt.get("box"))
        return Response({"mask": proposal and proposal.mask})
