"""Who may reach what. Every page and API route finds its rows through these functions."""

from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from foveal.platform.models import Membership, Project, ProjectOwned, Role, User

Row = TypeVar("Row", bound=ProjectOwned)


class Request(HttpRequest):
    """A signed-in request. `membership` is set once the view has entered a project."""

    user: User
    membership: Membership


def enter(request: Request, slug: str, role: Role = Role.RESEARCHER) -> Project:
    """The project, if the user has the role in it. Strangers are not told that it exists."""
    memberships = Membership.objects.select_related("project")
    request.membership = get_object_or_404(memberships, project__slug=slug, user=request.user)
    if request.membership.role not in role.and_above():
        raise PermissionDenied(f"This needs the {role} role, and yours is {request.membership.role}.")
    return request.membership.project


def fetch(request: Request, model: type[Row], pk: int, role: Role = Role.RESEARCHER) -> Row:
    row = get_object_or_404(model._default_manager.select_related(model.project_path), pk=pk)
    enter(request, row.owning_project.slug, role)
    return row


def visible(model: type[Row], user: User, role: Role = Role.RESEARCHER) -> QuerySet[Row]:
    projects = Membership.objects.filter(user=user, role__in=role.and_above()).values("project")
    return model._default_manager.filter(**{f"{model.project_path}__in": projects})
