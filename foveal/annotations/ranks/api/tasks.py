from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.annotations.ranks.agreement import agreement_of
from foveal.annotations.ranks.api.ground_truths import GroundTruthSerializer
from foveal.annotations.ranks.forms import changed_task_arguments, new_task_arguments
from foveal.annotations.ranks.freezing import freeze
from foveal.annotations.ranks.guidelines import GUIDELINES
from foveal.annotations.ranks.models import Task, TaskImage
from foveal.annotations.ranks.review import review_queue
from foveal.annotations.ranks.tasks import change_task, create_task, delete_task, with_progress
from foveal.datasets.models import Dataset
from foveal.platform.api import ExportingViewSet, VisibleRowField


class TaskSerializer(serializers.ModelSerializer[Task]):
    annotators: Any = serializers.SlugRelatedField(slug_field="username", many=True, read_only=True)
    images = serializers.IntegerField()
    complete = serializers.IntegerField(help_text="Images that are settled or have all their answers.")
    to_settle = serializers.IntegerField()

    class Meta:
        model = Task
        fields = "__all__"


class TaskSettingsSerializer(serializers.Serializer[None]):
    name = serializers.CharField(required=False)
    annotators = serializers.ListField(child=serializers.CharField(), required=False, help_text="Usernames.")
    per_image = serializers.IntegerField(required=False)
    guideline = serializers.CharField(required=False)
    rank_descriptions = serializers.ListField(
        child=serializers.CharField(), required=False, min_length=5, max_length=5, help_text="Of ranks 0 to 4."
    )
    outline_rule = serializers.ChoiceField(Task.OutlineRule.choices, required=False)


class NewTaskSerializer(TaskSettingsSerializer):
    dataset = VisibleRowField(Dataset)
    template = serializers.ChoiceField(list(GUIDELINES), default="generic")
    subset = serializers.CharField(required=False, help_text="A subset's name.")
    objects = serializers.CharField(required=False, allow_blank=True, help_text="A set's name; empty for none.")
    can_edit_objects = serializers.BooleanField(required=False, allow_null=True)


class TaskChangeSerializer(TaskSettingsSerializer):
    is_open = serializers.BooleanField(required=False)


class FreezeSerializer(serializers.Serializer[None]):
    name = serializers.CharField(max_length=200)
    incomplete = serializers.BooleanField(default=False, help_text="Also take images with only some answers.")


class EntrySerializer(serializers.ModelSerializer[TaskImage]):
    path = serializers.CharField(source="image.path")

    class Meta:
        model = TaskImage
        fields = ["id", "image", "path", "answered", "disagreement", "objects_differ", "flagged", "settled_by"]


class Tasks(ExportingViewSet):
    model = Task
    serializer_class = TaskSerializer

    def get_queryset(self) -> QuerySet[Task]:
        return with_progress(super().get_queryset()).prefetch_related("annotators")

    @extend_schema(request=NewTaskSerializer, responses={201: TaskSerializer})
    def create(self, request: Request) -> Response:
        """Create a task. What is left out comes from the template."""
        task = create_task(**new_task_arguments(**self.validated(NewTaskSerializer)))
        return self.respond(self.get_queryset().get(pk=task.pk), 201)

    @extend_schema(request=TaskChangeSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        task = self.get_object()
        change_task(task=task, **changed_task_arguments(task, **self.validated(TaskChangeSerializer)))
        return self.respond(self.get_object())

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a task with its answers. Ground truth that was frozen from it stays."""
        delete_task(self.get_object())
        return Response(status=204)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def agreement(self, request: Request, pk: int) -> Response:
        """Ordinal Krippendorff's α, weighted κ for each pair of annotators, and their times."""
        return Response(agreement_of(self.get_object()).as_json())

    @extend_schema(responses=EntrySerializer(many=True))
    @action(detail=True)
    def queue(self, request: Request, pk: int) -> Response:
        """The images to settle, worst first."""
        return self.respond_page(review_queue(self.get_object()).select_related("image"), EntrySerializer)

    @extend_schema(request=FreezeSerializer, responses={201: GroundTruthSerializer})
    @action(detail=True, methods=["post"])
    def freeze(self, request: Request, pk: int) -> Response:
        """Freeze the consensus into a version of ground truth."""
        truth = freeze(task=self.get_object(), by=self.user, **self.validated(FreezeSerializer))
        return Response(GroundTruthSerializer(truth).data, status=201)
