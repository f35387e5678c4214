import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from foveal.platform import signing_in
from foveal.platform.commands import sign_in_url
from foveal.platform.models import ApiToken, SignInLink, User
from foveal.platform.throttling import Allowance

PASSWORD, NEW = "seven green lenses", "nine amber prisms"
NEW_TWICE = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture
def user(project, monkeypatch):
    monkeypatch.setattr(signing_in, "guesses", Allowance(signing_in.WINDOW_SECONDS))
    return User.objects.create_user("user", password=PASSWORD)


def sign_in(password=PASSWORD, username="user", host=1, **more):
    client = Client(REMOTE_ADDR=f"198.51.100.{host}")
    client.response = client.post("/sign-in/", {"username": username, "password": password, **more})
    return client


def is_in(client):
    return client.get("/account/").status_code == 200


def throttled(client):
    return "too many wrong passwords" in client.response.text


def pass_time(monkeypatch, clock, seconds):
    real = getattr(time, clock)
    monkeypatch.setattr(time, clock, lambda: real() + seconds)


def test_signing_in_and_out(user):
    assert not is_in(sign_in("wrong"))
    client = sign_in(next="https://elsewhere.example/")
    assert (client.response.url, is_in(client)) == ("/", True)
    client.post("/sign-out/")
    assert not is_in(client)


@pytest.mark.parametrize("username", ["user", "nobody"])
def test_guessing_is_throttled_without_locking_others_out(user, monkeypatch, username):
    assert [throttled(sign_in("wrong", username)) for _ in range(7)] == [False] * 5 + [True] * 2
    assert throttled(sign_in(PASSWORD, username))
    assert is_in(sign_in(host=2))
    pass_time(monkeypatch, "monotonic", 180)
    assert not throttled(sign_in(PASSWORD, username))


def test_guesses_from_many_networks_or_at_many_accounts_are_throttled_too(user):
    assert sum(not throttled(sign_in("wrong", host=host)) for host in range(60)) in (50, 51)
    assert sum(not throttled(sign_in("wrong", f"user{number}", 99)) for number in range(110)) in range(100, 105)
    assert Client().post(sign_in_url(user, "")).url == "/account/"


def test_parallel_guesses_cannot_pass_the_limit(user):
    with ThreadPoolExecutor(8) as pool:
        assert sum(not throttled(client) for client in pool.map(sign_in, ["wrong"] * 16)) == 5


def test_right_passwords_are_never_throttled(user):
    assert all(sign_in().response.status_code == 302 for _ in range(12))


def test_a_change_needs_the_old_password_and_ends_other_ways_in(user):
    client, elsewhere, link = sign_in(), sign_in(), sign_in_url(user, "")
    weak = {"old_password": PASSWORD, "new_password1": "password", "new_password2": "password"}
    for refused in (NEW_TWICE, NEW_TWICE | {"old_password": "wrong"}, weak):
        assert client.post("/account/", refused).status_code == 200
    assert client.post("/account/", NEW_TWICE | {"old_password": PASSWORD}).status_code == 302
    assert [is_in(each) for each in (client, elsewhere, sign_in(), sign_in(NEW))] == [True, False, False, True]
    assert Client().post(link).status_code == 400


def test_a_link_works_once_and_resets_a_password_once(user):
    link, client = sign_in_url(user, ""), Client(headers={"Sec-Fetch-Mode": "navigate"})
    assert link.split("/")[2] not in str(SignInLink.objects.values().get())
    assert client.get(link).url == "/account/"
    assert "has been used" in Client().get(link).text
    assert client.post("/account/", NEW_TWICE).status_code == 302
    assert is_in(sign_in(NEW))
    assert client.post("/account/", NEW_TWICE).status_code == 200


def test_a_preview_does_not_use_a_link_up(user):
    link, client = sign_in_url(user, ""), Client()
    assert client.get(link).status_code == 200
    assert not is_in(client)
    client.post(link)
    assert is_in(client)


def test_a_link_stands_in_for_the_password_for_an_hour(user, monkeypatch):
    (client := Client()).post(sign_in_url(user, ""))
    pass_time(monkeypatch, "time", 3601)
    assert "old_password" in client.post("/account/", NEW_TWICE).context["form"].errors


def test_a_link_expires_after_a_day(user):
    link = sign_in_url(user, "")
    SignInLink.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert Client().post(link).status_code == 400


def test_a_deactivated_account_has_no_way_in(user):
    client, link, token = sign_in(), sign_in_url(user, ""), ApiToken.issue(user=user, name="script")
    User.objects.update(is_active=False)
    assert not is_in(client)
    assert not is_in(sign_in())
    assert Client().post(link).status_code == 400
    assert Client().get("/api/projects", headers={"Authorization": f"Bearer {token}"}).status_code == 401


@pytest.mark.parametrize("revoke", ["POST /account/tokens/{}/revoke/", "DELETE /api/tokens/{}"])
def test_a_token_is_shown_once_and_works_until_it_is_revoked(dataset, researcher, revoke):
    secret = researcher.post("/account/tokens/", {"name": "notebook"}).context["secret"]
    assert secret not in researcher.get("/account/").text + str(ApiToken.objects.values().get())
    script = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})
    picture = f"/images/{dataset.images.first().pk}/display.jpg"
    [token] = script.get("/api/tokens").json()["results"]
    assert token["last_used"] == str(timezone.localdate())
    assert script.get(picture).status_code == 200
    assert script.post("/api/subsets", {"dataset": dataset.pk, "name": "all"}).status_code == 201
    assert script.post("/account/tokens/", {"name": "another"}).status_code == 403
    assert script.post("/api/tokens", {"name": "another"}).status_code == 405
    researcher.generic(*revoke.format(token["id"]).split())
    assert [script.get(path).status_code for path in ("/api/tokens", picture)] == [401, 401]


def test_another_site_cannot_write_with_a_users_cookie(user):
    (client := Client(enforce_csrf_checks=True)).force_login(user)
    assert [client.post(path, {"name": "x"}).status_code for path in ("/projects/", "/api/projects")] == [403, 403]
