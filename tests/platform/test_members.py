from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from foveal.platform.models import Invitation, User
from tests.platform.world import call

SIGN_UP = {"username": "newcomer", "password1": "seven green lenses", "password2": "seven green lenses"}


@pytest.fixture
def chief(member):
    return member("owner")


def invitation(chief, role):
    return chief.post("/projects/lab/members/", {"role": role}).context["link"]


def roles(project):
    return dict(project.memberships.values_list("user__username", "role"))


def test_an_invitation_makes_one_account_with_its_role(project, chief):
    link, newcomer = invitation(chief, "annotator"), Client()
    assert newcomer.post(link, SIGN_UP | {"username": "OWNER"}).status_code == 200
    assert newcomer.post(link, SIGN_UP | {"role": "owner"}, follow=True).status_code == 200
    assert Client().post(link, SIGN_UP | {"username": "second"}).status_code == 400
    assert roles(project) == {"owner": "owner", "newcomer": "annotator"}
    assert User.objects.count() == 2


def test_an_invitation_raises_a_role_and_never_lowers_one(project, chief, member):
    client = member("annotator")
    client.post(invitation(chief, "researcher"))
    link = call(chief, "post", "invitations", project="lab", role="annotator")["link"]
    assert call(client, "post", "invitations/accept", link=link) == {"slug": "lab", "name": "Lab", "role": "researcher"}
    assert not Invitation.objects.exists()


def test_an_invitation_ends_when_it_is_revoked_or_old(chief):
    links = [invitation(chief, "owner") for _ in range(3)]
    first, second, _ = Invitation.objects.order_by("pk").values_list("pk", flat=True)
    chief.post(f"/invitations/{first}/revoke/")
    chief.delete(f"/api/invitations/{second}")
    Invitation.objects.update(created_at=timezone.now() - timedelta(days=8))
    assert [Client().get(link).status_code for link in links] == [400] * 3
    assert call(chief, "get", "invitations")["count"] == 0


def test_a_removed_owner_loses_access_and_their_invitations(project, chief, member):
    leaving = member("owner", "leaving")
    own, others = invitation(leaving, "owner"), invitation(chief, "annotator")
    chief.post(f"/members/{leaving.user.memberships.get().pk}/", {"remove": ""})
    assert [leaving.get(path).status_code for path in ("/projects/lab/", own, others)] == [404, 400, 200]


def test_a_project_always_keeps_an_owner(project, chief, researcher):
    own, other = (each["id"] for each in call(chief, "get", "members?project=lab")["results"])
    assert "needs an owner" in chief.delete(f"/api/members/{own}").json()["detail"]
    assert chief.post(f"/members/{own}/", {"role": "annotator"}).status_code == 400
    call(chief, "put", f"members/{other}", role="owner")
    assert chief.delete(f"/api/members/{own}").status_code == 204
    assert roles(project) == {"researcher": "owner"}


@pytest.mark.parametrize(
    ("role", "statuses"),
    [(None, [404] * 3), ("annotator", [200, 403, 403]), ("researcher", [200, 200, 403]), ("owner", [200] * 3)],
)
def test_each_role_adds_to_the_one_below(member, role, statuses):
    client = member(role)
    assert [client.get(f"/projects/lab/{path}").status_code for path in ("", "datasets/", "members/")] == statuses


def test_projects_of_one_name_get_addresses_of_their_own(member):
    client = member(None)
    assert client.post("/projects/", {"name": "Lab"}).url == "/projects/lab-2/"
    assert [call(client, "post", "projects", name=name)["slug"] for name in ("lab!", "視線")] == ["lab-3", "project"]
    assert {each["role"] for each in call(client, "get", "projects")["results"]} == {"owner"}
