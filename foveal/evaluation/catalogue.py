"""What the launch form offers, for scripts."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.datasets.models import Dataset
from foveal.evaluation.declarations import Parameter
from foveal.evaluation.kind import RunKind
from foveal.evaluation.kinds import run_kinds
from foveal.platform.access import visible
from foveal.platform.api import BaseViewSet, api_router


def _picked(declaration: object, *names: str) -> dict[str, Any]:
    return {name: getattr(declaration, name) for name in names}


def _names(parameters: Iterable[Parameter]) -> list[str]:
    return [each.name for each in parameters]


def _parameter(parameter: Parameter, dataset: Dataset) -> dict[str, Any]:
    choices = parameter.choices(dataset) if callable(parameter.choices) else parameter.choices
    described = _picked(parameter, "default", "help", "low", "high", "many", "upload")
    return described | {"choices": [value for value, _ in choices] if choices else None}


def describe(kind: RunKind, dataset: Dataset) -> dict[str, Any]:
    return _picked(kind, "title", "description") | {
        "methods": {
            name: _picked(method, "description", "role", "needs") | {"parameters": _names(method.parameters)}
            for name, method in kind.methods.items()
        },
        "parameters": {name: _parameter(each, dataset) for name, each in kind.all_parameters().items()},
        "presets": {each.name: _picked(each, "title", "methods", "parameters") for each in kind.presets},
        "metrics": {key: _picked(metric, "title", "explanation", "better") for key, metric in kind.metrics.items()},
    }


class Catalogue(BaseViewSet):
    queryset = Dataset.objects.none()

    def get_queryset(self) -> Any:
        return visible(Dataset, self.user)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def kinds(self, request: Request, pk: int) -> Response:
        """Each kind of run by name, with its methods, parameters, presets and metrics."""
        dataset = self.get_object()
        return Response({name: describe(kind, dataset) for name, kind in run_kinds().items()})


router = api_router()
router.register("api/datasets", Catalogue, "api-catalogue")
urlpatterns = router.urls
