"""`foveal models`."""

import json
from typing import Any

import click

from foveal.platform.cli import json_option
from foveal.platform.errors import FovealError
from foveal.vision.models import ModelError, Role, roles
from foveal.vision.models.devices import device_in_use


@click.command()
@click.argument("names", nargs=-1, metavar="[ROLE or MODEL]...")
@click.option("--fetch", is_flag=True, help="Download them, so that no run has to.")
@click.option("--check", is_flag=True, help="Download them and load each one.")
@json_option
def models(names: tuple[str, ...], fetch: bool, check: bool, as_json: bool) -> None:
    """List the models that are allowed on this machine.

    --fetch and --check take each role's default, or the roles and models that you name.
    """
    allowed = [(role, name) for role in roles().values() for name in role.allowed()]
    if unknown := set(names) - {word for role, name in allowed for word in (role.name, name)}:
        raise FovealError(f"{min(unknown)!r} is neither an allowed model nor a role. Roles: {', '.join(roles())}.")
    rows = []
    for role, name in allowed:
        if name in names or ((role.name in names or not names) and (name == role.allowed()[0] or not (fetch or check))):
            rows.append(row := _examine(role, name, fetch=fetch, check=check))
            if not as_json:
                state = row["problem"] or " ".join(filter(None, [row["state"], row["revision"]]))
                click.echo(f"{role.name:<12}{name}{' (default)' if row['default'] else ''}: {state}")
    if as_json:
        click.echo(json.dumps(rows))
    if (fetch or check) and (failed := [row["model"] for row in rows if row["problem"]]):
        raise FovealError(f"These models cannot be used: {', '.join(failed)}.")


def _examine(role: Role[Any], name: str, *, fetch: bool, check: bool) -> dict[str, Any]:
    state, revision, problem = "allowed", None, role.obstacle(name)
    if (fetch or check) and not problem:
        try:
            state, revision = "fetched", role.find(name).revision
            if check:
                role.load(name)
                role.loaded.clear()  # All of them together may not fit.
                state = f"loads on {device_in_use()}"
        except ModelError as error:
            problem = str(error)
    described = {"role": role.name, "model": name, "default": name == role.allowed()[0]}
    return described | {"state": "unusable" if problem else state, "revision": revision, "problem": problem or None}
