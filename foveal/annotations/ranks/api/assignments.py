from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.annotations.ranks.access import own_assignments, own_tasks
from foveal.annotations.ranks.api.sheets import MAX_COUNT, SheetSerializer, SheetViewSet, sheet_json
from foveal.annotations.ranks.assignments import State, claim_images, save_answer, workload
from foveal.annotations.ranks.models import Assignment
from foveal.annotations.ranks.sheets import Sheet, pinned_outlines


class AssignmentSerializer(serializers.ModelSerializer[Assignment]):
    image = serializers.DictField(read_only=True, help_text="Its `id` in the task, `url`, `width` and `height`.")
    objects = serializers.ListField(read_only=True, help_text="Each has a `key`, a `label` and a `mask`.")

    class Meta:
        model = Assignment
        fields = ["id", "revision", "image", "objects", "answer", "state", "flag", "seconds"]

    def to_representation(self, instance: Assignment) -> dict[str, Any]:
        sheet = Sheet.stored(instance, pinned_outlines(instance.entry))
        about = {"state": instance.state, "flag": instance.flag, "seconds": instance.seconds}
        return sheet_json(instance, instance.entry, sheet) | about


class AnswerSerializer(SheetSerializer):
    state = serializers.ChoiceField([State.OPEN.value, State.DONE.value, State.SKIPPED.value])
    flag = serializers.CharField(
        max_length=500, default="", allow_blank=True, help_text="Why a researcher should look."
    )
    seconds = serializers.FloatField(default=0, min_value=0, max_value=10**6, help_text="Spent on the image so far.")


class ClaimSerializer(serializers.Serializer[None]):
    task = serializers.IntegerField(min_value=0, max_value=MAX_COUNT)


class EarlierSerializer(ClaimSerializer):
    before = serializers.IntegerField(min_value=0, max_value=MAX_COUNT, default=MAX_COUNT)


class Assignments(SheetViewSet):
    """Your own images in the tasks that you annotate. Nobody else's answers appear here."""

    model = Assignment
    serializer_class = AssignmentSerializer

    def get_queryset(self) -> QuerySet[Assignment]:
        if getattr(self, "swagger_fake_view", False):
            return Assignment.objects.none()
        return own_assignments(self.user).select_related("entry__image", "entry__task__object_set").order_by("pk")

    @extend_schema(request=ClaimSerializer, responses=OpenApiTypes.OBJECT)
    @action(detail=False, methods=["post"])
    def claim(self, request: Request) -> Response:
        """Get your unfinished images in a task, topped up to three, with how many are done and left."""
        task = get_object_or_404(own_tasks(self.user), pk=self.validated(ClaimSerializer)["task"])
        held = AssignmentSerializer(claim_images(task=task, annotator=self.user), many=True).data
        return Response({"assignments": held, **workload(task, self.user)._asdict()})

    @extend_schema(parameters=[EarlierSerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def earlier(self, request: Request) -> Response:
        """The last image that you finished or skipped before the assignment `before`, or null."""
        asked = EarlierSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        rows = self.get_queryset().filter(entry__task=asked.data["task"], pk__lt=asked.data["before"])
        last = rows.filter(state__in=[State.DONE, State.SKIPPED]).last()
        return Response({"assignment": last and AssignmentSerializer(last).data})

    @extend_schema(request=AnswerSerializer, responses=OpenApiTypes.OBJECT)
    def update(self, request: Request, pk: int) -> Response:
        """Save your answer. Its state comes back as `lapsed` if the image has meanwhile gone to others."""
        saved = save_answer(assignment=self.get_object(), **self.validated(AnswerSerializer))
        return Response({"revision": saved.revision, "state": saved.state})
