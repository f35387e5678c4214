from django import template

from foveal.annotations.ranks.access import own_tasks
from foveal.annotations.ranks.assignments import Workload, workload
from foveal.annotations.ranks.models import Task
from foveal.platform.models import Membership

register = template.Library()


@register.simple_tag
def tasks_to_do(membership: Membership) -> list[tuple[Task, Workload]]:
    tasks = own_tasks(membership.user).filter(dataset__project=membership.project_id, is_open=True).order_by("-pk")
    return [(task, workload(task, membership.user)) for task in tasks]
