"""Projects, members, invitations and tokens in the API."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.platform.api import BaseViewSet, ProjectField, ProjectViewSet
from foveal.platform.models import ApiToken, Invitation, Membership, Role
from foveal.platform.pages import shareable_url
from foveal.platform.projects import accept_invitation, change_role, create_project, find_invitation, invite


class ProjectSerializer(serializers.ModelSerializer[Membership]):
    slug = serializers.CharField(source="project.slug", read_only=True)
    name = serializers.CharField(source="project.name", max_length=100)

    class Meta:
        model = Membership
        fields = ["slug", "name", "role"]
        read_only_fields = ["role"]


class MemberSerializer(serializers.ModelSerializer[Membership]):
    project = serializers.CharField(source="project.slug", read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "project", "username", "role"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    project = ProjectField(Role.OWNER)

    class Meta:
        model = Invitation
        fields = ["id", "project", "role", "created_at"]


class LinkSerializer(serializers.Serializer[None]):
    link = serializers.CharField(help_text="It works once, and is not shown again.")


class AcceptSerializer(serializers.Serializer[None]):
    link = serializers.CharField()


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "last_used"]


class Projects(mixins.ListModelMixin, BaseViewSet):
    """Your projects, and your role in each."""

    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return Membership.objects.filter(user=self.user.pk).select_related("project").order_by("pk")

    def create(self, request: Request) -> Response:
        """Create a project, which you then own."""
        project = create_project(owner=self.user, **self.validated(ProjectSerializer)["project"])
        return Response(ProjectSerializer(project.memberships.get()).data, status=201)


class Members(ProjectViewSet):
    """The members of the projects that you own."""

    model = Membership
    serializer_class = MemberSerializer
    role = Role.OWNER
    related = ("user",)

    def update(self, request: Request, pk: int) -> Response:
        membership = self.get_object()
        change_role(membership=membership, role=Role(self.validated(MemberSerializer)["role"]))
        return self.respond(membership)

    def destroy(self, request: Request, pk: int) -> Response:
        """Remove a member. Their answers stay."""
        change_role(membership=self.get_object(), role=None)
        return Response(status=204)


class Invitations(mixins.DestroyModelMixin, ProjectViewSet):
    """Unused invitations to the projects that you own."""

    model = Invitation
    serializer_class = InvitationSerializer
    role = Role.OWNER

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(pk__in=Invitation.valid())

    @extend_schema(responses={201: LinkSerializer})
    def create(self, request: Request) -> Response:
        path = invite(by=self.user, **self.validated(InvitationSerializer))
        return Response({"link": shareable_url(request, path)}, status=201)

    @extend_schema(request=AcceptSerializer, responses=ProjectSerializer)
    @action(detail=False, methods=["post"])
    def accept(self, request: Request) -> Response:
        """Join a project with the link that you were sent."""
        secret = self.validated(AcceptSerializer)["link"].rstrip("/").rpartition("/")[2]
        return Response(ProjectSerializer(accept_invitation(invitation=find_invitation(secret), user=self.user)).data)


class Tokens(mixins.ListModelMixin, mixins.DestroyModelMixin, BaseViewSet):
    """Your tokens. None can be created here, so that a leaked one cannot outlive its revocation."""

    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user=self.user.pk).order_by("pk")
