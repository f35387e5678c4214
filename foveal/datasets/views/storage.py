from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework.response import Response
from rest_framework.serializers import IntegerField
from rest_framework.views import APIView

from foveal.datasets.usage import FIGURES, KINDS, storage_use, storage_use_if_ready
from foveal.platform.access import Request, enter
from foveal.platform.deletion import delete_project
from foveal.platform.errors import FovealError
from foveal.platform.models import Role
from foveal.platform.pages import page


def storage_page(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    use = storage_use_if_ready(project, asked_before="HX-Request" in request.headers) or {}
    kinds = [(title, advice, use.get(name)) for name, title, advice in KINDS.values()]
    return page(request, "datasets/storage.html", project=project, kinds=kinds, use=use)


@require_POST
def delete(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug, Role.OWNER)
    if request.POST.get("name") != project.name:
        raise FovealError("Type the project's name to delete it.")
    delete_project(project)
    messages.success(request, f"{project.name} was deleted.")
    return redirect("projects")


class StorageUse(APIView):
    @extend_schema(responses=inline_serializer("StorageUse", {name: IntegerField() for name in FIGURES}))
    def get(self, request: Any, slug: str) -> Response:
        """The bytes that a project's files take."""
        return Response(storage_use(enter(request, slug)))
