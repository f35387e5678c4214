"""Every route, as everyone who must be kept out of it."""

from itertools import islice
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.urls import resolve

from foveal.annotations.clicks.models import Study
from foveal.platform.models import ApiToken, Project, User
from tests.clicks.crowd import Visitor
from tests.harness.crawl import body_of, crawl
from tests.platform.routes import ROW_PARAMETERS, Addresses, all_routes, fill, parameters_of
from tests.platform.world import MARK, call, rows_of, signed_in, undone

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
PUBLIC = {"sign-in/", "sign-out/", "api/", "api/schema"}
BY_SECRET = {"sign-in/<str:secret>/", "invitations/<str:secret>/"}
FOR_ANNOTATORS = {"projects/<slug:slug>/", "tasks/<int:pk>/annotate/"}


def send(client, method, url):
    """The response, and the statements with which it changed anything but a token's last use."""
    writes = []

    def watch(execute, sql, *rest):
        if sql.split()[0] in ("INSERT", "UPDATE", "DELETE") and "last_used" not in sql:
            writes.append(sql)
        return execute(sql, *rest)

    with undone(), connection.execute_wrapper(watch):
        response = client.generic(method, url, "{}", "application/json")
        response.body, response.writes = body_of(response), writes
    return response


def is_refusal(response):
    to_sign_in = response.status_code == 302 and response["Location"].startswith("/sign-in/")
    return to_sign_in or response.status_code in (401, 403, 404, 405)


def reached(owner, urls):
    """The first method and address that let the owner in, without which a refusal would mean nothing."""
    for url in islice(urls, 60):
        for method in METHODS:
            status = (response := send(owner, method, url)).status_code
            assert status < 500, f"{method} {url} crashes."
            if not is_refusal(response):
                return method, url
            if status != 405:
                break
    return None


@pytest.fixture
def outsiders(world):
    annotator = User.objects.create(username="annotator")
    annotator.memberships.create(project=world, role="annotator")
    world.datasets.get().tasks.get().annotators.add(annotator)
    token = Visitor(Study.objects.get(dataset__project=world)).join()["base"].rpartition("/")[2]
    participant = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {token}"})
    participant.cookies["foveal_session"] = token
    other = User.objects.get(username="other")
    script = {"Authorization": f"Bearer {ApiToken.issue(user=other, name='script')}"}
    return {
        "stranger": Client(raise_request_exception=False),
        "participant": participant,
        "annotator": signed_in(annotator),
        "another project's owner": signed_in(other),
        "another project's token": Client(raise_request_exception=False, headers=script),
    }


def test_every_route_keeps_out_everyone_whom_it_should(world, owner, outsiders, visits):
    addresses = Addresses(world, [each.url for each in visits])
    routes = [route for route in all_routes() if route not in PUBLIC | BY_SECRET and not route.startswith("s/")]
    unknown, faults = [], []
    for route in routes:
        if not (found := reached(owner, addresses.of(route))):
            unknown.append(route)
            continue
        for who, client in outsiders.items():
            is_member = who == "annotator"
            # Without a parameter, a route is the user's own: a list, a form or an account page.
            may_enter = (who not in ("stranger", "participant") and not parameters_of(route)) or (
                is_member and route in FOR_ANNOTATORS
            )
            for method in METHODS:
                response = send(client, method, found[1])
                if response.status_code >= 500 or not (may_enter or (is_refusal(response) and not response.writes)):
                    faults.append(f"{method} {found[1]} answers the {who} with {response.status_code}")
                elif MARK.encode() in response.body and not (is_member and _only_names_project(route, response)):
                    faults.append(f"{method} {found[1]} shows the project's text to the {who}")
    assert not faults
    assert not unknown, "The owner reaches no address of these routes. See routes.py."
    assert len(routes) > 100


def _only_names_project(route, response):
    """An annotator may know the project's name, which heads every page, and their task."""
    return route in {*FOR_ANNOTATORS, "projects/", "api/projects"} or response.status_code == 403


def test_a_row_of_ones_own_does_not_open_anothers(world):
    other = Project.objects.get(slug="other")
    client, foreign = signed_in(User.objects.get(username="other")), Addresses(world)
    own = Addresses(other, [each.url for each in crawl(client.get, ["/"]).values()])
    mixed = [route for route in all_routes() if ROW_PARAMETERS.keys() & parameters_of(route)]
    for route in mixed:
        found = reached(client, own.of(route))
        assert found, route
        method, url = found
        values, query = resolve(urlsplit(url).path).kwargs, f"?{urlsplit(url).query}"
        for name in ROW_PARAMETERS.keys() & values.keys():
            nothing = send(client, method, fill(route, values | {name: 10**30}) + query)
            assert nothing.status_code < 500, (route, name)
            for pk in foreign.rows[ROW_PARAMETERS[name]].values_list("pk", flat=True)[:20]:
                response = send(client, method, fill(route, values | {name: pk}) + query)
                assert response.status_code == 404 or response.body == nothing.body, (route, name, pk)
    assert len(mixed) > 5


def test_no_body_can_name_another_projects_row(world, owner):
    """Each field of the API that names a row is refused for its value, which the owner's request is not."""
    other, schema = signed_in(User.objects.get(username="other")), owner.get("/api/schema?format=json").json()
    ids = {model._meta.model_name: rows.values_list("pk", flat=True).first() for model, rows in rows_of(world).items()}
    ids |= {"project": world.slug, "separators": ids["dataset"]}
    checked = []
    for path, operations in schema["paths"].items():
        content = operations.get("post", {}).get("requestBody", {}).get("content", {})
        if "{" in path or not content:
            continue
        body = schema["components"]["schemas"][next(iter(content.values()))["schema"]["$ref"].rpartition("/")[2]]
        for name, field in body["properties"].items():
            if name in ids and (field.get("type") == "integer" or name == "project"):
                options = {"content_type": "application/json"} if "application/json" in content else {}
                with undone():
                    own, foreign = (client.post(path, {name: ids[name]}, **options) for client in (owner, other))
                assert own.status_code < 400 or name not in own.json(), (path, name)
                assert foreign.status_code == 404 or name in foreign.json(), (path, name)
                checked.append((path, name))
    assert {("/api/imports", "project"), ("/api/runs", "dataset"), ("/api/studies", "separators")} < set(checked)


def test_public_routes_show_nothing_and_secrets_cannot_be_made_up(world):
    for route in PUBLIC | BY_SECRET:
        for method in METHODS:
            response = send(Client(), method, fill(route, {"secret": "x" * 43}))
            assert MARK.encode() not in response.body
            assert not response.writes
            assert route in PUBLIC or response.status_code == 400


def test_a_participant_reaches_only_their_own_batch(world):
    study, elsewhere = Study.objects.get(dataset__project=world), Study.objects.get(dataset__project__slug="other")
    visitor, neighbour = Visitor(study), Visitor(elsewhere)
    token, foreign = (each.join()["base"].rpartition("/")[2] for each in (visitor, neighbour))
    routes = {route for route in all_routes() if route.startswith("s/")}
    with_token = {route for route in routes if "token" in parameters_of(route)}
    assert {route.removeprefix("s/<slug:key>") for route in routes - with_token} == {"", "/join", "/visit", "/decline"}
    body = {
        "position": 0,
        "x": 1,
        "y": 1,
        "time_ms": 900,
        "displayed_width": 9,
        "displayed_height": 9,
        "pixel_ratio": 1,
    }
    for route in with_token:
        for tried in (foreign, "x" * len(token), token):
            url, sent = (
                fill(route, {"key": study.key, "token": tried, "position": 0}),
                body | {"browser_key": visitor.key},
            )
            with undone():
                statuses = {Client().get(url).status_code, Client().post(url, sent, "application/json").status_code}
            assert statuses == {200 if tried == token and "separator" not in route else 404, 405}, url


def test_a_researcher_cannot_manage_members_or_delete_data(world, owner):
    (user := User.objects.create(username="researcher")).memberships.create(project=world, role="researcher")
    client, addresses = signed_in(user), Addresses(world)
    routes = [route for route in all_routes() if parameters_of(route) and route not in BY_SECRET]
    routes = [route for route in routes if "members" in route or "invitations" in route]
    for route in [*routes, "datasets/<int:pk>/delete/"]:
        _, url = reached(owner, addresses.of(route))
        assert all(is_refusal(send(client, method, url)) for method in METHODS), url
    assert call(client, "get", "members")["count"] == call(client, "get", "invitations")["count"] == 0
    refused = client.post("/api/invitations", {"project": world.slug, "role": "owner"})
    assert list(refused.json()) == ["project"]
