"""What workers can load. Each reports for itself, since the site may run where no model is installed."""

from typing import Any

from foveal.vision.models import Role, roles
from foveal.workers.models import Worker


def survey() -> dict[str, dict[str, str]]:
    """For this process: by role and allowed model, what stands in the way of loading it."""
    return {role.name: {name: role.obstacle(name) for name in role.allowed()} for role in roles().values()}


def loaded_models() -> list[str]:
    return sorted({name for role in roles().values() for name in list(role.loaded)})


def obstacles(role: Role[Any], queue: str) -> dict[str, str]:
    """For each allowed model, why no worker of the queue can load it; empty if one can.

    Without such a worker this process answers for itself, as `foveal run` would do the work here.
    """
    surveys = [worker.obstacles.get(role.name, {}) for worker in Worker.serving(queue)]
    if not surveys:
        return {name: role.obstacle(name) for name in role.allowed()}
    unlisted = f"it is not listed in the worker's {role.variable}."
    return {name: min(each.get(name, unlisted) for each in surveys) for name in role.allowed()}


def can_load(role: Role[Any], queue: str, name: str | None = None) -> bool:
    """Whether the model, by default the role's first, is installed. Fetching it may still fail."""
    return obstacles(role, queue).get(name or role.allowed()[0]) == ""
