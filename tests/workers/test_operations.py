"""Settings, the health endpoint, log lines and broken jobs."""

import json
import logging
import re

import pytest
from django.db import IntegrityError
from django.test import Client

from foveal.platform.logs import Formatter
from foveal.workers import health
from foveal.workers.jobs import start_job
from foveal.workers.models import Worker
from foveal.workers.stages import JOB_KINDS, JobKind, SingleStage
from tests.harness.deployment import Deployment
from tests.harness.programs import ROOT


def test_django_finds_nothing_amiss_behind_https(tmp_path):
    site = Deployment(tmp_path, FOVEAL_URL="https://foveal.example.org")
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"FOVEAL_URL": "https://example.org/foveal"}, "cannot have a path"),
        ({"FOVEAL_LOG_LEVEL": "loud"}, "one of warning, info, error"),
        ({"REDIS_URL": "redis://127.0.0.1", "REDIS_PASSWORD_FILE": "absent"}, "REDIS_PASSWORD_FILE (absent)"),
    ],
)
def test_a_bad_setting_is_refused_in_one_line(tmp_path, variables, message):
    assert message in Deployment(tmp_path, **variables).refusal("token")


def test_processes_that_share_only_postgresql_migrate_it_once(tmp_path, services):
    url = services[0].new_database()
    with Deployment(tmp_path, DATABASE_URL=url) as site:
        for machine in ("one", "other"):
            site.environment["FOVEAL_HOME"] = str(tmp_path / machine)
            site.spawn("token")
        assert [process.wait() for process in site.processes] == [0, 0]
        assert site.sql("SELECT count(*) FROM platform_project") == [(1,)]


def test_every_environment_variable_is_documented():
    source = "".join(path.read_text() for path in [*ROOT.glob("foveal/**/*.py"), ROOT / "docker-compose.yml"])
    documented = "".join(path.read_text() for path in ROOT.glob("docs/*.md"))
    assert [name for name in set(re.findall(r"\bFOVEAL_[A-Z0-9_]+", source)) if name not in documented] == []


def test_health_needs_no_account_host_name_or_https(project, settings):
    settings.SECURE_SSL_REDIRECT = True

    def ask():
        health._check_all.cache_clear()
        response = Client().get("/health", headers={"Host": "10.0.0.7:8000"})
        assert response.status_code == 200
        return response.json()

    assert ask() == {"status": "degraded", "database": True, "storage": True, "queue": True, "workers": False}
    Worker.objects.create(name="box:7", queues=["cpu"], expires_at="2100-01-01T00:00Z")
    assert ask()["status"] == "ok"


def test_a_failed_request_is_logged_without_its_path_or_the_data_in_its_error(project, caplog, monkeypatch):
    name, secret = "ada.lovelace", "a-secret-link"

    def fail(*_, **__):
        raise IntegrityError(f"Key (username)=({name}) already exists.")

    monkeypatch.setattr("django.db.models.query.QuerySet._fetch_all", fail)
    response = Client(raise_request_exception=False).get(f"/sign-in/{secret}/?name={name}")
    monkeypatch.undo()
    assert response.status_code == 500
    [text] = [Formatter().format(record) for record in caplog.records if record.levelno == logging.ERROR]
    line = json.loads(text)
    assert (line["route"], line["error"]) == ("/sign-in/<str:secret>/", "IntegrityError")
    assert line["traceback"][-1].endswith("in fail")
    assert not any(each in text for each in (name, secret, "127.0.0.1"))


def test_a_job_whose_code_is_broken_fails_instead_of_coming_back_for_ever(project, work, monkeypatch):
    class Only(SingleStage):
        title = "Only"
        work = save = lambda *_: None

    stages = [[Only()]]
    monkeypatch.setitem(JOB_KINDS, "broken", JobKind(lambda job: stages.pop(), page="job"))
    job = start_job(project=project, kind="broken", title="Broken", subject_id=1)
    work()
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", "IndexError: pop from empty list. Tried 3 times.")
