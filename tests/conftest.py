import shutil

import pytest
from django.test import Client
from hypothesis import settings as hypothesis_settings

from foveal.datasets.importing.service import import_path
from foveal.platform.models import Membership, User
from foveal.platform.projects import create_project
from foveal.workers.models import Chunk
from foveal.workers.runner import Runner
from tests.harness.browser import Windows, running_browser
from tests.harness.deployment import Deployment
from tests.harness.programs import postgres_folder
from tests.harness.services import running_services
from tests.samples import cots_files, write_files

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def project(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "storage"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.WHITENOISE_AUTOREFRESH = True  # Spares each client a scan of all static files.
    return create_project(name="Lab", owner=User.objects.create(username="owner"))


@pytest.fixture
def member(project):
    """Makes a signed-in client for a new user with a role in the project, or with none."""

    def sign_in(role, username=None):
        client = Client()
        client.user, _ = User.objects.get_or_create(username=username or role or "stranger")
        if role:
            Membership.objects.get_or_create(project=project, user=client.user, role=role)
        client.force_login(client.user)
        return client

    return sign_in


@pytest.fixture
def researcher(member):
    return member("researcher")


@pytest.fixture
def import_files(project, tmp_path_factory):
    """Imports a folder of these files, and returns the Import."""

    def run(files, name="sample", **options):
        folder = write_files(tmp_path_factory.mktemp("files"), files)
        return import_path(project=project, name=name, path=folder, options=options, quiet=True)

    return run


@pytest.fixture
def dataset(import_files):
    """Six images in three scenes, with depth, three masks and 20 clicks each."""
    return import_files(cots_files()).dataset


@pytest.fixture
def work(project):
    """Does all waiting chunks in this process, as a worker would."""

    def drain():
        runner = Runner([])
        try:
            while chunk := Chunk.objects.filter(state="waiting").order_by("pk").first():
                runner.work(chunk.pk)
        finally:
            runner.stop()

    return drain


@pytest.fixture(scope="session")
def services():
    if not (postgres_folder() and shutil.which("redis-server")):
        pytest.skip("PostgreSQL and Redis are not installed.")
    with running_services(fsync=False) as started:
        yield started


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    deployment = Deployment(tmp_path_factory.mktemp("migrated"))
    deployment.run("migrate")
    return deployment.home


@pytest.fixture(scope="session")
def new_database(tmp_path_factory, services):
    """Makes a migrated PostgreSQL database, and returns its URL."""
    postgres, _ = services
    Deployment(tmp_path_factory.mktemp("migrated"), DATABASE_URL=(url := postgres.new_database())).run("migrate")
    return lambda: postgres.new_database(copy_of=url)


@pytest.fixture
def embedded(request, tmp_path):
    """With no configuration, unless --database gives it PostgreSQL."""
    with Deployment(tmp_path) as deployment:
        if request.config.getoption("database") == "postgresql" and not request.node.get_closest_marker("sqlite"):
            deployment.environment["DATABASE_URL"] = request.getfixturevalue("new_database")()
        else:
            shutil.copytree(request.getfixturevalue("migrated_home"), deployment.home)
        yield deployment


@pytest.fixture
def on_services(tmp_path, services, new_database):
    _, redis = services
    with Deployment(tmp_path, DATABASE_URL=new_database(), REDIS_URL=redis.new_database()) as deployment:
        yield deployment


@pytest.fixture(params=["embedded", "on_services"])
def deployment(request):
    """Each of the two deployments in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def browser():
    with running_browser() as started:
        yield started


@pytest.fixture
def windows(browser):
    opened = Windows(browser)
    yield opened
    opened.close()
    assert opened.errors == []
