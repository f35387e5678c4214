from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from foveal.platform.models import Membership


class ProjectSerializer(serializers.ModelSerializer[Membership]):
    slug = serializers.CharField(source="project.slug")
    name = serializers.CharField(source="project.name")

    class Meta:
        model = Membership
        fields = ["slug", "name", "role"]


class Projects(mixins.ListModelMixin, viewsets.GenericViewSet[Membership]):
    """Your projects, and your role in each."""

    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Membership]:
        return Membership.objects.filter(user=self.request.user.pk).select_related("project").order_by("pk")
