"""The workbench, in which annotators answer and researchers settle."""

from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404
from django.urls import reverse

from foveal.annotations.ranks.access import own_tasks, viewable_entries
from foveal.annotations.ranks.api.reviews import review_json
from foveal.annotations.ranks.models import Task, TaskImage
from foveal.annotations.ranks.review import review_queue
from foveal.datasets.views.images import rendition_response
from foveal.platform.access import Request, enter, fetch
from foveal.platform.models import Role
from foveal.platform.pages import page
from foveal.vision.labels import exchange_label
from foveal.vision.overlays import PALETTE


def _workbench(request: Request, task: Task, setup: dict[str, Any], **context: Any) -> HttpResponse:
    labels = task.pinned_objects().order_by().values_list("label", flat=True).distinct()
    shared = {"task": task.pk, "user": request.user.pk, "order": task.asks_for_order, "csrf": get_token(request)}
    return page(
        request,
        "ranks/workbench.html",
        task=task,
        labels=sorted(set(map(exchange_label, labels))),
        ranks=list(enumerate(task.rank_descriptions))[::-1],
        back=task.get_absolute_url() if request.membership.can_research else task.dataset.project.get_absolute_url(),
        setup=shared | {"api": reverse("api-docs"), "palette": PALETTE} | setup,
        **context,
    )


def annotate(request: Request, pk: int) -> HttpResponse:
    task = get_object_or_404(own_tasks(request.user), pk=pk)
    enter(request, task.dataset.project.slug, Role.ANNOTATOR)
    return _workbench(request, task, {}, editing=task.can_edit_objects)


def review(request: Request, pk: int) -> HttpResponse:
    entry = fetch(request, TaskImage, pk)
    queue = list(review_queue(entry.task).values_list("pk", flat=True))
    place = queue.index(pk) if pk in queue else -1
    neighbours = {"previous": queue[: max(place, 0)][-1:], "next": queue[place + 1 :][:1]}
    links = {name: reverse("task-review", args=found) for name, found in neighbours.items() if found}
    setup = {"review": review_json(entry), "links": links}
    return _workbench(request, entry.task, setup, editing=True, entry=entry, to_settle=len(queue))


def image(request: Request, pk: int) -> HttpResponseBase:
    return rendition_response(get_object_or_404(viewable_entries(request.user), pk=pk).image, "display")
