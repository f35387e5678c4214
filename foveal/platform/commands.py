"""Commands for accounts, and options that other commands share."""

import click
from django.conf import settings
from django.urls import reverse

from foveal.platform.errors import FovealError
from foveal.platform.models import ApiToken, SignInLink, User
from foveal.platform.projects import DEFAULT_PROJECT, OPERATOR

project_option = click.option("--project", default=DEFAULT_PROJECT, show_default=True, help="The project's short name.")


def sign_in_url(user: User, site: str) -> str:
    return site + reverse("sign-in-link", args=[SignInLink.issue(user=user)])


def _find_user(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise FovealError(f"There is no account called {username!r}.")


@click.command()
@click.argument("username", default=OPERATOR)
@click.option("--port", default=8000, show_default=True, help="The site's port, where FOVEAL_URL is not set.")
def sign_in(username: str, port: int) -> None:
    """Print a link that signs USERNAME in once, and lets them set a new password."""
    click.echo(sign_in_url(_find_user(username), settings.PUBLIC_URL or f"http://127.0.0.1:{port}"))


@click.command()
@click.argument("username", default=OPERATOR)
def token(username: str) -> None:
    """Print a new API token for USERNAME. It can be revoked on their account page."""
    click.echo(ApiToken.issue(user=_find_user(username), name="Made on the command line"))
