import orjson
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.annotations.clicks.analysis import analyse
from foveal.annotations.clicks.crowd.joining import erase, set_exclusion
from foveal.annotations.clicks.models import Device, Participation, Study
from foveal.annotations.clicks.progress import study_progress
from foveal.annotations.clicks.studies import CLEANING_RULES, SETTING_NAMES, change_study, create_study, delete_study
from foveal.datasets.models import Dataset, Subset
from foveal.platform.api import ExportingViewSet, ProjectViewSet, VisibleRowField
from foveal.platform.pages import shareable_url


class SettingsSerializer(serializers.ModelSerializer[Study]):
    state = serializers.ChoiceField(["open", "paused", "closed"], required=False)
    subset = VisibleRowField(Subset, required=False, allow_null=True)
    separators = VisibleRowField(Dataset, required=False, allow_null=True)
    devices = serializers.ListField(child=serializers.ChoiceField(Device.values), required=False)
    fastest_ms = serializers.IntegerField(required=False, min_value=0, max_value=10**9)
    slowest_ms = serializers.IntegerField(required=False, min_value=0, max_value=10**9)

    class Meta:
        model = Study
        fields = ["state", *SETTING_NAMES, *CLEANING_RULES]


class NewStudySerializer(SettingsSerializer):
    dataset = VisibleRowField(Dataset)
    simulated = serializers.BooleanField(default=False, help_text="Set this if a script will make the clicks.")

    class Meta(SettingsSerializer.Meta):
        fields = ["dataset", "simulated", *SettingsSerializer.Meta.fields]


class StudySerializer(serializers.ModelSerializer[Study]):
    link = serializers.SerializerMethodField()
    progress = serializers.SerializerMethodField()
    simulated = serializers.BooleanField(source="source.simulated")
    fastest_ms = serializers.IntegerField(source="source.fastest_ms")
    slowest_ms = serializers.IntegerField(source="source.slowest_ms")

    class Meta:
        model = Study
        fields = ["id", "link", "progress", *NewStudySerializer.Meta.fields]

    def get_link(self, study: Study) -> str:
        return shareable_url(self.context["request"], study.participant_path)

    @extend_schema_field(serializers.DictField(child=serializers.IntegerField()))
    def get_progress(self, study: Study) -> dict[str, int]:
        return vars(study_progress(study))


class ParticipantSerializer(serializers.ModelSerializer[Participation]):
    class Meta:
        model = Participation
        fields = [
            "id",
            "study",
            "label",
            "recruitment",
            "status",
            "device",
            "system",
            "browser",
            "joined_at",
            "seen_at",
        ]


class Studies(ExportingViewSet):
    """Click studies."""

    model = Study
    serializer_class = StudySerializer
    related = ("source",)

    @extend_schema(request=NewStudySerializer, responses={201: StudySerializer})
    def create(self, request: Request) -> Response:
        return self.respond(create_study(**self.validated(NewStudySerializer)), 201)

    @extend_schema(request=SettingsSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Change settings, or open, pause or close the study through `state`."""
        return self.respond(change_study(self.get_object(), **self.validated(SettingsSerializer, partial=True)))

    def destroy(self, request: Request, pk: int) -> Response:
        """Only while nobody has taken part."""
        delete_study(self.get_object())
        return Response(status=204)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def analysis(self, request: Request, pk: int) -> Response:
        """What the Analysis tab shows. Charts hold Plotly traces, and an undefined number is null."""
        return Response(orjson.loads(orjson.dumps(analyse(self.get_object()))))

    @extend_schema(responses=ParticipantSerializer(many=True))
    @action(detail=True)
    def participants(self, request: Request, pk: int) -> Response:
        batches = self.paginate_queryset(self.get_object().participations.order_by("pk"))
        return self.get_paginated_response(ParticipantSerializer(batches, many=True).data)


class Participants(ProjectViewSet):
    model = Participation
    serializer_class = ParticipantSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def exclude(self, request: Request, pk: int) -> Response:
        set_exclusion(self.get_object(), Participation.Exclusion.BY_RESEARCHER)
        return self.respond(self.get_object())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: int) -> Response:
        set_exclusion(self.get_object(), "")
        return self.respond(self.get_object())

    def destroy(self, request: Request, pk: int) -> Response:
        """Erase a person's batches and clicks, as if they had withdrawn."""
        erase(self.get_object())
        return Response(status=204)
