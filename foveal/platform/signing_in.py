"""Signing in by password, with guessing throttled, and by one-time link."""

import time
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from foveal.platform.errors import FovealError
from foveal.platform.models import SignInLink, User
from foveal.platform.throttling import Allowance, network_of

WINDOW_SECONDS = 15 * 60
# The first is far below the others, so that one address cannot lock an account for everyone.
PER_ACCOUNT_AND_NETWORK, PER_ACCOUNT, PER_NETWORK = 5, 50, 100
RESET_SECONDS = 3600
LINK_FOLLOWED_AT = "link_followed_at"

guesses = Allowance(WINDOW_SECONDS)


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        """A try is counted before its password is checked, so that parallel guesses cannot pass the limit."""
        assert self.request
        name, network = self.cleaned_data.get("username"), network_of(self.request)
        limits = {(name, network): PER_ACCOUNT_AND_NETWORK, (None, network): PER_NETWORK, (name, None): PER_ACCOUNT}
        if self.errors:
            return self.cleaned_data
        if not all(guesses.take(key, limit) for key, limit in limits.items()):
            raise ValidationError("There were too many wrong passwords. Try again in a few minutes.", "throttled")
        values = super().clean()
        for key in limits:
            guesses.give_back(key)
        return values


def find_link(secret: str) -> SignInLink:
    if link := SignInLink.matching(secret).filter(user__is_active=True).first():
        return link
    raise FovealError("This sign-in link has been used or has expired. The command “foveal sign-in” prints a new one.")


def use_link(request: HttpRequest, secret: str) -> User:
    with transaction.atomic():
        link = find_link(secret)
        if not link.delete()[0]:
            raise FovealError("This sign-in link has just been used.")
    login(request, link.user)
    request.session[LINK_FOLLOWED_AT] = time.time()
    return link.user


def may_reset_password(request: HttpRequest, user: User) -> bool:
    """For a while, a sign-in link stands in for a forgotten password."""
    return not user.has_usable_password() or time.time() - request.session.get(LINK_FOLLOWED_AT, 0) < RESET_SECONDS
