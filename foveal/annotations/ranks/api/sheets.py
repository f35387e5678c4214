"""Sheets as the workbench reads and writes them."""

from collections.abc import Iterable
from typing import Any

from django.urls import reverse
from rest_framework import serializers
from rest_framework.response import Response

from foveal.annotations.ranks.models import TaskImage
from foveal.annotations.ranks.models.tasks import SheetFields
from foveal.annotations.ranks.revisions import ConflictError, Stamp
from foveal.annotations.ranks.sheets import Outline, Sheet, blank_answer
from foveal.platform.api import ProjectViewSet

MAX_OBJECTS = 1000
MAX_COUNT = 2**31 - 2


class ObjectSerializer(serializers.Serializer[None]):
    key = serializers.CharField(max_length=200, help_text="As it was read or, for a new object, `new-` and anything.")
    label = serializers.CharField(max_length=200)  # type: ignore[assignment]
    mask = serializers.CharField(required=False, help_text="COCO's compressed run lengths; needed only if changed.")


class SheetSerializer(serializers.Serializer[None]):
    revision = serializers.IntegerField(min_value=0, help_text="The revision that was read; 409 if it is outdated.")
    window = serializers.CharField(max_length=40, default="", help_text="Names a client that may repeat requests.")
    sequence = serializers.IntegerField(default=0, min_value=0, max_value=MAX_COUNT, help_text="Counts its saves.")
    answer = serializers.JSONField(help_text="Ranks by label, or objects' keys with the most salient first.")
    objects = serializers.ListField(
        child=ObjectSerializer(), required=False, max_length=MAX_OBJECTS, help_text="All of them, if any has changed."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs["stamp"] = Stamp(*map(attrs.pop, Stamp._fields))
        return attrs


class SheetViewSet(ProjectViewSet):
    errors = {"409": "The revision is outdated. Read it again."}

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, ConflictError):
            return Response({"detail": str(exc)}, status=409)
        return super().handle_exception(exc)


def objects_json(outlines: Iterable[Outline]) -> list[dict[str, Any]]:
    return [outline._asdict() for outline in outlines]


def sheet_json(row: SheetFields, entry: TaskImage, sheet: Sheet) -> dict[str, Any]:
    image = entry.image
    return {
        "id": row.pk,
        "revision": row.revision,
        "image": {
            "id": entry.pk,
            "url": reverse("task-image", args=[entry.pk]),
            "width": image.width,
            "height": image.height,
        },
        "objects": objects_json(sheet.outlines),
        "answer": sheet.answer or blank_answer(entry.task),
    }
