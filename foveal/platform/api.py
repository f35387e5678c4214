"""What all API routes share."""

from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.views import exception_handler

from foveal.platform.access import enter, visible
from foveal.platform.errors import FovealError
from foveal.platform.exports import export_response
from foveal.platform.listing import OwnerFilter
from foveal.platform.models import Project, ProjectOwned, Role, User


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    return exception_handler(
        ValidationError({"detail": str(error)}) if isinstance(error, FovealError) else error, context
    )


def api_router() -> SimpleRouter:
    return SimpleRouter(trailing_slash=False, use_regex_path=False)


class BaseViewSet(viewsets.GenericViewSet):  # type: ignore[type-arg]
    lookup_value_converter = "int"
    errors: ClassVar[dict[str, str]] = {}
    """For the schema: statuses beyond the usual ones, and what they mean."""

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def validated(self, serializer: type[serializers.BaseSerializer[Any]], *, partial: bool = False) -> dict[str, Any]:
        request = serializer(data=self.request.data, context=self.get_serializer_context(), partial=partial)
        request.is_valid(raise_exception=True)
        return dict(request.validated_data)


class ProjectViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, BaseViewSet):
    """Lists and reads the rows of projects in which the user has `role`."""

    model: ClassVar[type[ProjectOwned]]
    role = Role.RESEARCHER
    related: ClassVar[tuple[str, ...]] = ()
    filter_backends = [OwnerFilter]

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return self.model._default_manager.none()
        rows = visible(self.model, self.user, self.role)
        return rows.select_related(self.model.project_path, *self.related).order_by("pk")

    def owned_object(self) -> Any:
        """For what only an owner may do."""
        row = self.get_object()
        enter(cast(Any, self.request), row.owning_project.slug, Role.OWNER)
        return row

    def respond(self, row: ProjectOwned, status: int = 200) -> Response:
        return Response(self.get_serializer(row).data, status=status)

    def respond_page(self, rows: QuerySet[Any], serializer: type[serializers.BaseSerializer[Any]]) -> Response:
        page = serializer(self.paginate_queryset(rows), many=True, context=self.get_serializer_context())
        return self.get_paginated_response(page.data)


class AnyAccept(BaseContentNegotiation):
    """A download's format is in its path, whatever the Accept header says."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> tuple[JSONRenderer, str]:
        return JSONRenderer(), "application/json"


class ExportingViewSet(ProjectViewSet):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="export/<slug:name>.<slug:extension>", content_negotiation_class=AnyAccept)
    def export(self, request: Request, pk: int, name: str, extension: str) -> StreamingHttpResponse:
        """Download a file, such as `clicks.csv` of a dataset or `results.json` of a run."""
        return export_response(self.get_object(), name, extension)


class VisibleRowField(serializers.PrimaryKeyRelatedField):  # type: ignore[type-arg]
    """The id of a row in one of the user's projects."""

    def __init__(self, model: type[ProjectOwned], **options: Any) -> None:
        super().__init__(queryset=model._default_manager.none(), **options)
        self.model = model

    def get_queryset(self) -> QuerySet[Any]:
        return visible(self.model, self.context["request"].user)


@extend_schema_field(OpenApiTypes.STR)
class ProjectField(serializers.SlugRelatedField):  # type: ignore[type-arg]
    """The short name of a project in which the user has `role`."""

    def __init__(self, role: Role = Role.RESEARCHER, **options: Any) -> None:
        super().__init__(slug_field="slug", **options)
        self.role = role

    def get_queryset(self) -> QuerySet[Project]:
        user = self.context["request"].user
        return Project.objects.filter(memberships__user=user.pk, memberships__role__in=self.role.and_above())
