from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from foveal.datasets.models import Image
from foveal.evaluation.kinds.manipulate.depth_layers import LayersForm, split_object
from foveal.evaluation.kinds.manipulate.stimuli import add_to_dataset, default_dataset_name
from foveal.evaluation.kinds.manipulate.views import layers_response
from foveal.evaluation.kinds.manipulate.what_if import WhatIfForm
from foveal.platform.access import visible
from foveal.platform.api import AnyAccept
from foveal.platform.forms import cleaned


class LayersSerializer(serializers.Serializer[None]):
    object = serializers.IntegerField(required=False, help_text="The id of one of the image's objects.")
    box = serializers.CharField(required=False, help_text="Or else `x,y,width,height`, for GrabCut.")
    layers = serializers.IntegerField(required=False, help_text="How many slices of equal depth.")


class WhatIfSerializer(serializers.Serializer[None]):
    object = serializers.IntegerField(required=False, help_text="The id of the one to remove. By default the largest.")
    method = serializers.CharField(required=False, help_text="`telea` or `navier-stokes`.")
    growing = serializers.IntegerField(required=False, help_text="Pixels removed around the mask.")
    depth = serializers.BooleanField(default=True, help_text="Whether SaRa uses depth, if there is any.")


class KeptWhatIfSerializer(WhatIfSerializer):
    dataset = serializers.CharField(required=False, help_text="The name of a new or existing dataset.")


def _image(request: Request, pk: int) -> Image:
    return get_object_or_404(visible(Image, request.user), pk=pk)  # type: ignore[arg-type]


class DepthLayers(APIView):
    @extend_schema(parameters=[LayersSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """An object's box, and its depth layers from far to near."""
        image = _image(request, pk)
        return Response(split_object(image, cleaned(LayersForm(image, request.query_params))).describe())


class DepthLayerFiles(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(parameters=[LayersSerializer], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """The mask and the colours of each of an object's depth layers."""
        return layers_response(_image(request, pk), request.query_params)


class WhatIfRanks(APIView):
    @extend_schema(parameters=[WhatIfSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """SaRa's ranks of cells (0 first) and of objects (1 first), before and after one object is removed."""
        return Response(WhatIfForm(_image(request, pk), request.query_params).what_if().describe())

    @extend_schema(request=KeptWhatIfSerializer, responses={201: OpenApiTypes.OBJECT})
    def post(self, request: Request, pk: int) -> Response:
        """Add the edited image and its original to a dataset. Doing so twice adds nothing."""
        image, given = _image(request, pk), KeptWhatIfSerializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        name = given.validated_data.get("dataset", default_dataset_name(image))
        edited = add_to_dataset(what_if=WhatIfForm(image, given.validated_data).what_if(), name=name)
        return Response({"image": edited.pk, "path": edited.path, "dataset": edited.dataset_id}, status=201)
