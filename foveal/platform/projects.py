"""Creating projects and changing who is in them."""

from itertools import count

from django.db import transaction
from django.urls import reverse
from django.utils.text import slugify

from foveal.platform.errors import FovealError
from foveal.platform.models import Invitation, Membership, Project, Role, User

DEFAULT_PROJECT = "default"
OPERATOR = "admin"


def operator() -> User:
    """The account that the command line acts as. It has no password until its user sets one."""
    return User.objects.get_or_create(username=OPERATOR, defaults={"password": "!"})[0]


@transaction.atomic
def create_project(*, name: str, owner: User) -> Project:
    stem = slugify(name) or "project"
    taken = {"new", *Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    slug = next(slug for number in count(1) if (slug := stem if number == 1 else f"{stem}-{number}") not in taken)
    project = Project.objects.create(name=name, slug=slug)
    Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def find_project(name: str, *, create: bool = False) -> Project:
    """The project with this short name, for the command line."""
    if project := Project.objects.filter(slug=slugify(name)).first():
        return project
    if create and slugify(name):
        return create_project(name=name, owner=operator())
    known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
    raise FovealError(f"There is no project called {name!r}. Projects: {known}.")


def lock_project(project: Project) -> None:
    """Make other transactions that call this wait for the current one."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def invite(*, project: Project, role: str, by: User) -> str:
    """The path of a link that works once."""
    return reverse("invitation", args=[Invitation.issue(project=project, role=role, invited_by=by)])


def find_invitation(secret: str) -> Invitation:
    if invitation := Invitation.matching(secret).first():
        return invitation
    raise FovealError("This invitation has been used or has expired. Ask the project's owner for a new one.")


@transaction.atomic
def accept_invitation(*, invitation: Invitation, user: User) -> Membership:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise FovealError("This invitation has already been used. Ask for a new one.")
    membership, _ = Membership.objects.get_or_create(
        project=invitation.project, user=user, defaults={"role": invitation.role}
    )
    if invitation.role in Role(membership.role).and_above():
        membership.role = invitation.role
        membership.save()
    return membership


@transaction.atomic
def change_role(*, membership: Membership, role: Role | None) -> None:
    """Give a member another role, or remove them if it is None."""
    lock_project(membership.project)
    other_owners = membership.project.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk)
    if role != Role.OWNER and not other_owners.exists():
        raise FovealError("A project needs an owner. Make someone else an owner first.")
    if role != Role.OWNER:
        # Otherwise a former owner could come back through a link of their own.
        membership.project.invitations.filter(invited_by=membership.user).delete()
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save()
