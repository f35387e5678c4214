"""Projects, their members and invitations."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from foveal.platform.access import Request, enter, fetch
from foveal.platform.forms import cleaned, submitted
from foveal.platform.models import Invitation, Membership, Role, User
from foveal.platform.pages import page, shareable_url
from foveal.platform.projects import accept_invitation, change_role, create_project, find_invitation, invite


class ProjectForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=100)


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]


def home(request: Request) -> HttpResponse:
    memberships = request.user.memberships.select_related("project").order_by("-project_id")
    return redirect(memberships[0].project) if memberships else redirect("projects")


def projects(request: Request) -> HttpResponse:
    form = ProjectForm(**submitted(request))
    if form.is_valid():
        return redirect(create_project(owner=request.user, **form.cleaned_data))
    memberships = request.user.memberships.select_related("project").order_by("project__name")
    return page(request, "platform/projects.html", form=form, memberships=memberships)


def members(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug, Role.OWNER)
    form, link = RoleForm(**submitted(request)), None
    if form.is_valid():
        link = shareable_url(request, invite(project=project, by=request.user, **form.cleaned_data))
    return page(
        request,
        "platform/members.html",
        form=form,
        link=link,
        roles=Role.choices,
        memberships=project.memberships.select_related("user").order_by("user__username"),
        invitations=Invitation.valid().filter(project=project),
    )


@require_POST
def change_member(request: Request, pk: int) -> HttpResponse:
    membership = fetch(request, Membership, pk, Role.OWNER)
    role = None if "remove" in request.POST else cleaned(RoleForm(request.POST))["role"]
    change_role(membership=membership, role=role)
    return redirect("home") if membership.user == request.user else redirect("members", membership.project.slug)


@require_POST
def revoke_invitation(request: Request, pk: int) -> HttpResponse:
    fetch(request, Invitation, pk, Role.OWNER).delete()
    return redirect("members", request.membership.project.slug)


@login_not_required
def follow_invitation(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    user = request.user if isinstance(request.user, User) else None
    form = SignUpForm(**submitted(request))
    if request.method == "POST" and (user or form.is_valid()):
        with transaction.atomic():
            member = user or form.save()
            accept_invitation(invitation=invitation, user=member)
        login(request, member)
        return redirect(invitation.project)
    return page(request, "platform/invitation.html", invitation=invitation, form=form)
