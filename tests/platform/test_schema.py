"""schemathesis against the API, in this process. Each request is rolled back, so all meet the same full project."""

from collections import defaultdict

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from schemathesis.engine import events, from_schema

from foveal.evaluation.kinds import run_kinds
from foveal.platform.models import ApiToken
from tests.platform.routes import Addresses
from tests.platform.world import undone

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
CONFIG = {
    "seed": 0,
    "suppress-health-check": ["all"],
    "cache": {"enabled": False},
    "continue-on-failure": True,
    "checks": {"enabled": False} | {name: {"enabled": True} for name in CHECKS},
    "generation": {"max-examples": 8, "no-shrink": True, "database": "none", "with-security-parameters": False},
    "phases": {"coverage": {"unexpected-methods": []}, "stateful": {"enabled": False}},
}


@pytest.fixture
def application():
    handler = WSGIHandler()

    def rolled_back(environ, start_response):
        with undone():
            return [b"".join(handler(environ, start_response))]

    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield rolled_back
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def point_at_real_rows(case, addresses):
    """Random ids would find nothing. Those that no database could hold are left as they are."""

    def real(model, value):
        ids = list(addresses.rows[model].values_list("pk", flat=True))
        return ids[value % len(ids)] if type(value) is int and abs(value) < 2**63 and ids else value

    path = case.path_parameters or {}
    if "id" in path:
        number = str(path["id"]).removeprefix("-")
        path["id"] = real(addresses.model_of(case.path), int(number)) if number.isdecimal() else path["id"]
    if "slug" in path:
        path["slug"] = addresses.project.slug
    if isinstance(body := case.body, dict):
        body |= {name: real(name, body[name]) for name in body.keys() & addresses.rows.keys()}
        if isinstance(body.get("project"), str):
            body["project"] = addresses.project.slug
        if isinstance(kind := body.get("kind"), str):
            body["kind"] = list(run_kinds())[len(kind) % len(run_kinds())]
        if "/runs" in case.path and len(str(body)) % 4:
            body.pop("subset", None), body.pop("preset", None)


def test_the_schema_is_valid_and_made_without_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


def test_schemathesis_finds_no_crash_and_no_departure_from_the_schema(world, owner, application, request):
    token, addresses = ApiToken.issue(user=owner.user, name="fuzzer"), Addresses(world)
    config = schemathesis.Config.from_dict(CONFIG | {"headers": {"Authorization": f"Bearer {token}"}})
    schema = schemathesis.openapi.from_wsgi("/api/schema?format=json", application, config=config)
    statuses, faults = defaultdict(set), {}

    @schemathesis.hook
    def before_call(context, case, kwargs):
        point_at_real_rows(case, addresses)

    request.addfinalizer(lambda: schemathesis.hooks.unregister(before_call))

    @schema.hook
    def after_call(context, case, response):
        statuses[case.operation.label].add(response.status_code)

    for event in from_schema(schema).execute():
        if isinstance(event, events.NonFatalError | events.FatalError):
            raise getattr(event, "value", None) or event.exception
        if isinstance(event, events.ScenarioFinished):
            failed = (check.failure_info for checks in event.recorder.checks.values() for check in checks)
            for each in filter(None, failed):
                faults[event.label, each.failure.title] = f"{each.failure.message[:300]}\n{each.code_sample[:600]}"
    assert not faults, "\n\n".join(f"{key}: {text}" for key, text in faults.items())
    assert len(statuses) == schema.statistic.operations.total
    succeeded = [label for label, seen in statuses.items() if min(seen) < 300]
    assert len(succeeded) > 0.75 * len(statuses), "Most operations must get past their checks."
