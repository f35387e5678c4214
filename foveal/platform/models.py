"""Accounts, projects and the secrets that give access to them."""

import hashlib
import secrets
from datetime import timedelta
from functools import reduce
from typing import Any, ClassVar, Self, cast

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone


class User(AbstractUser):
    pass


class Role(models.TextChoices):
    """In order: each role may do all that the ones before it may."""

    ANNOTATOR = "annotator"
    RESEARCHER = "researcher"
    OWNER = "owner"

    def and_above(self) -> list[str]:
        return Role.values[Role.values.index(self) :]


class Project(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=110, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    @property
    def folder(self) -> str:
        return f"projects/{self.pk}"


class ProjectOwned(models.Model):
    """A row that only members of one project may reach. `project_path` is the lookup that leads there."""

    project_path: ClassVar[str] = "project"

    class Meta:
        abstract = True

    @property
    def owning_project(self) -> Project:
        return cast(Project, reduce(getattr, self.project_path.split("__"), self))


class Membership(ProjectOwned):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    @property
    def can_research(self) -> bool:
        return self.role in Role.RESEARCHER.and_above()

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER


class Secret(models.Model):
    """Only a digest is stored, so a copy of the database gives no access."""

    lifetime: ClassVar[timedelta | None] = None

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> str:
        secret = secrets.token_urlsafe(32)
        cls(digest=_digest(secret), **fields).save()
        return secret

    @classmethod
    def valid(cls) -> models.QuerySet[Self]:
        rows = cls._default_manager.all()
        return rows.filter(created_at__gt=timezone.now() - cls.lifetime) if cls.lifetime else rows

    @classmethod
    def matching(cls, secret: str) -> models.QuerySet[Self]:
        return cls.valid().filter(digest=_digest(secret))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class SignInLink(Secret):
    lifetime = timedelta(days=1)

    user = models.ForeignKey(User, models.CASCADE, related_name="+")


class Invitation(Secret, ProjectOwned):
    lifetime = timedelta(days=7)

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=10, choices=Role)


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    last_used = models.DateField(null=True)
