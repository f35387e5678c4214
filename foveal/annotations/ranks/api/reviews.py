from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.annotations.ranks.api.sheets import SheetSerializer, SheetViewSet, objects_json, sheet_json
from foveal.annotations.ranks.api.tasks import EntrySerializer
from foveal.annotations.ranks.comparisons import compare
from foveal.annotations.ranks.models import TaskImage
from foveal.annotations.ranks.review import review_queue, settle
from foveal.annotations.ranks.sheets import Sheet


class SettlementSerializer(SheetSerializer):
    left_out = serializers.BooleanField(default=False, help_text="Keep the image out of the ground truth.")


def review_json(entry: TaskImage) -> dict[str, Any]:
    comparison = compare(entry)
    draft = Sheet.stored(entry, comparison.pinned) if entry.settled_by else comparison.consensus(with_minority=True)
    orders = comparison.orders if entry.task.asks_for_order else {}
    annotators = [
        {
            "name": name,
            "answer": orders.get(name, sheet.answer),
            "objects": None
            if sheet.edits_of(comparison.pinned) is None
            else objects_json(
                group[name]._replace(key=key) for key, group in comparison.versions.items() if name in group
            ),
        }
        for name, sheet in comparison.sheets.items()
    ]
    return sheet_json(entry, entry, draft) | {
        "annotators": annotators,
        "pinned": objects_json(comparison.pinned),
        "ious": comparison.ious,
        "flags": dict(entry.assignments.exclude(flag="").values_list("annotator__username", "flag")),
        "settled_by": entry.settled_by,
        "left_out": entry.left_out,
    }


class Reviews(SheetViewSet):
    """The images of tasks, as a researcher sees them."""

    model = TaskImage
    serializer_class = EntrySerializer

    def get_queryset(self) -> QuerySet[TaskImage]:
        return super().get_queryset().select_related("image")

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def retrieve(self, request: Request, pk: int) -> Response:
        """What each annotator said, and the settlement or else a draft of one."""
        return Response(review_json(self.get_object()))

    @extend_schema(request=SettlementSerializer, responses=OpenApiTypes.OBJECT)
    def update(self, request: Request, pk: int) -> Response:
        """Settle the image. `next` is the page to go on to."""
        entry = settle(entry=self.get_object(), by=self.user, **self.validated(SettlementSerializer))
        following = review_queue(entry.task).first() or entry.task
        return Response({"revision": entry.revision, "next": following.get_absolute_url()})
