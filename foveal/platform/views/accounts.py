"""Signing in, passwords and API tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from foveal.platform.access import Request
from foveal.platform.forms import cleaned, submitted
from foveal.platform.models import ApiToken, SignInLink
from foveal.platform.pages import page
from foveal.platform.signing_in import LINK_FOLLOWED_AT, find_link, may_reset_password, use_link


class TokenForm(forms.Form):
    name = forms.CharField(label="What the token is for", max_length=100)


@login_not_required
def follow_sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    # Chat programs fetch links to preview them, which must not use one up. Only browsers send this header.
    opened = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    if not (opened or request.method == "POST"):
        find_link(secret)
        return page(request, "platform/sign_in_link.html")
    if not use_link(request, secret).has_usable_password():
        return redirect("home")
    messages.info(request, "You are signed in. For an hour, you can set a new password here without the old one.")
    return redirect("account")


def account(request: Request) -> HttpResponse:
    form_class = SetPasswordForm if may_reset_password(request, request.user) else PasswordChangeForm
    form = form_class(request.user, submitted(request).get("data"))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(LINK_FOLLOWED_AT, None)
        SignInLink.objects.filter(user=request.user).delete()
        messages.success(request, "Your password is saved, and your other browsers are signed out.")
        return redirect("account")
    return page(request, "platform/account.html", form=form, token_form=TokenForm(), tokens=request.user.tokens.all())


@require_POST
def create_token(request: Request) -> HttpResponse:
    secret = ApiToken.issue(user=request.user, **cleaned(TokenForm(request.POST)))
    return page(request, "platform/token.html", secret=secret)


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
    return redirect("account")
