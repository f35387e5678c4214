import shutil
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core import serializers
from django.db import transaction

from foveal.platform.models import Project, User
from tests.harness.crawl import crawl
from tests.platform.world import HOSTILE, build_project, signed_in


@pytest.fixture(scope="session")
def kept(tmp_path_factory):
    return SimpleNamespace(files=tmp_path_factory.mktemp("world") / "files", rows=None, visits=None)


@pytest.fixture
def world(project, work, settings, kept):
    """Two full projects, `private` with hostile text and `other` with plain text. They are built once."""
    if kept.rows is None:
        build_project("private", HOSTILE, work)
        build_project("other", "plain", work)
        models = [model for model in apps.get_models() if model.__module__.startswith("foveal.")]
        kept.rows = serializers.serialize("json", (row for model in models for row in model._base_manager.all()))
        shutil.copytree(settings.MEDIA_ROOT, kept.files)
    else:
        with transaction.atomic():
            Project.objects.all().delete()
            User.objects.all().delete()
            for row in serializers.deserialize("json", kept.rows):
                row.save()
        shutil.copytree(kept.files, settings.MEDIA_ROOT)
    return Project.objects.get(slug="private")


@pytest.fixture
def owner(world):
    return signed_in(User.objects.get(username="private"))


@pytest.fixture
def visits(owner, kept):
    """What the owner gets by following the site's own links."""
    kept.visits = kept.visits or list(crawl(owner.get, ["/", "/projects/", "/account/"]).values())
    return kept.visits
