"""How the API's lists are narrowed and split into pages."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.filters import BaseFilterBackend
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

FILTERS: dict[str, tuple[str, serializers.Field[Any, Any, Any, Any], dict[str, str]]] = {
    "project": ("slug", serializers.CharField(), {"type": "string", "description": "Its short name."}),
    "dataset": ("pk", serializers.IntegerField(), {"type": "integer", "description": "Its id."}),
}


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class OwnerFilter(BaseFilterBackend):
    """`?project=` and `?dataset=`, on every list whose rows belong to one."""

    def _lookups(self, view: Any) -> dict[str, str]:
        steps = view.model.project_path.split("__") if view.action == "list" else []
        return {
            name: "__".join([*steps[:at], name, FILTERS[name][0]]) for at, name in enumerate(steps) if name in FILTERS
        }

    def filter_queryset(self, request: Request, queryset: QuerySet[Any], view: Any) -> QuerySet[Any]:
        for name, lookup in self._lookups(view).items():
            if name in request.query_params:
                try:
                    queryset = queryset.filter(**{lookup: FILTERS[name][1].run_validation(request.query_params[name])})
                except serializers.ValidationError as error:
                    raise serializers.ValidationError({name: error.detail}) from error
        return queryset

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [{"name": name, "in": "query", "schema": FILTERS[name][2]} for name in self._lookups(view)]
