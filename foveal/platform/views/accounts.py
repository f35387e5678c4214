"""Signing in, passwords and API tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from foveal.platform.access import Request
from foveal.platform.errors import FovealError
from foveal.platform.forms import cleaned, submitted
from foveal.platform.models import ApiToken, SignInLink
from foveal.platform.pages import page

SIGNED_IN_BY_LINK = "signed_in_by_link"


class TokenForm(forms.Form):
    name = forms.CharField(label="What the token is for", max_length=100)


@login_not_required
@require_GET
def follow_sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    links = SignInLink.matching(secret)
    link = links.filter(user__is_active=True).first()
    if link is None or not links.delete()[0]:
        raise FovealError(
            "This sign-in link has been used or has expired. The command “foveal sign-in” prints a new one."
        )
    login(request, link.user)
    request.session[SIGNED_IN_BY_LINK] = True
    return redirect("home")


def account(request: Request) -> HttpResponse:
    # A sign-in link stands in for a forgotten password.
    form_class = SetPasswordForm if request.session.get(SIGNED_IN_BY_LINK) else PasswordChangeForm
    form = form_class(request.user, submitted(request).get("data"))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(SIGNED_IN_BY_LINK, None)
        messages.success(request, "Your password is saved.")
        return redirect("account")
    return page(request, "platform/account.html", form=form, token_form=TokenForm(), tokens=request.user.tokens.all())


@require_POST
def create_token(request: Request) -> HttpResponse:
    secret = ApiToken.issue(user=request.user, **cleaned(TokenForm(request.POST)))
    return page(request, "platform/token.html", secret=secret)


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    request.user.tokens.filter(pk=pk).delete()
    return redirect("account")
