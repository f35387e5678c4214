"""A researcher's pages about tasks."""

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from foveal.annotations.ranks.access import own_tasks
from foveal.annotations.ranks.agreement import latest_agreement
from foveal.annotations.ranks.forms import FreezeForm, NewTaskForm, TaskForm
from foveal.annotations.ranks.freezing import freeze, ready_entries
from foveal.annotations.ranks.guidelines import GUIDELINES
from foveal.annotations.ranks.models import GroundTruth, Task, TaskImage
from foveal.annotations.ranks.review import WORST_FIRST, review_queue
from foveal.annotations.ranks.tasks import change_task, create_task, delete_task, with_progress
from foveal.datasets.models import Dataset
from foveal.platform.access import Request, enter, fetch
from foveal.platform.errors import FovealError
from foveal.platform.forms import errors_shown_on, submitted
from foveal.platform.models import Role
from foveal.platform.pages import page, paginate


def _listed(**where: object) -> dict[str, object]:
    tasks = Task.objects.filter(**where).select_related("dataset").order_by("-pk")
    truths = GroundTruth.objects.filter(**where).select_related("dataset").order_by("-pk")
    return {"tasks": with_progress(tasks), "truths": truths.annotate(images=Count("entries"))}


def task_list(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    return page(request, "ranks/list.html", datasets=project.datasets.all(), **_listed(dataset__project=project))


def dataset_tasks(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    return page(request, "ranks/dataset.html", dataset=dataset, **_listed(dataset=dataset))


def new_task(request: Request, pk: int) -> HttpResponse:
    dataset, template = fetch(request, Dataset, pk), request.GET.get("template", "generic")
    members = list(dataset.project.memberships.values_list("user__username", "role"))
    annotators = [name for name, role in members if role == Role.ANNOTATOR] or [request.user.username]
    initial = {"annotators": annotators, "per_image": min(2, len(annotators))}
    initial |= {name: request.GET[name] for name in ("subset", "object_set") if name in request.GET}
    form = NewTaskForm(dataset, template, initial, **submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(create_task(**form.arguments()))
    return page(request, "ranks/new.html", form=form, dataset=dataset, templates=GUIDELINES, template=template)


def _shelves(task: Task) -> dict[str, QuerySet[TaskImage]]:
    calm = task.entries.filter(needs_review=False).order_by(*WORST_FIRST)
    unsettled, complete = calm.filter(settled_by=""), Q(answered__gte=task.per_image)
    return {
        "to settle": review_queue(task),
        "settled": calm.exclude(settled_by=""),
        "agreed": unsettled.filter(complete),
        "waiting": unsettled.exclude(complete),
    }


def task_page(request: Request, pk: int) -> HttpResponse:
    task = fetch(request, Task, pk)
    form = FreezeForm(initial={"name": f"{task.name} v{task.ground_truths.count() + 1}"}, **submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(freeze(task=task, by=request.user, **form.cleaned_data))
    shelves = _shelves(task)
    counts = {name: entries.count() for name, entries in shelves.items()}
    shown = request.GET.get("show", "")
    if shown not in shelves:
        shown = next((name for name, count in counts.items() if count), "waiting")
    return page(
        request,
        "ranks/task.html",
        task=with_progress(Task.objects.filter(pk=pk)).get(),
        agreement=latest_agreement(task),
        annotates=own_tasks(request.user).filter(pk=pk).exists(),
        first_to_settle=review_queue(task).first(),
        counts=counts,
        shown=shown,
        entries=paginate(request, shelves[shown].select_related("image"), 12),
        ready=ready_entries(task).count(),
        form=form,
    )


def task_settings(request: Request, pk: int) -> HttpResponse:
    task = fetch(request, Task, pk)
    form = TaskForm(task, **submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(change_task(task=task, **form.arguments()))
    return page(request, "ranks/settings.html", task=task, form=form)


@require_POST
def open_or_close(request: Request, pk: int) -> HttpResponse:
    return redirect(change_task(task=fetch(request, Task, pk), is_open="open" in request.POST))


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    task = fetch(request, Task, pk)
    if request.POST.get("confirm") != task.name:
        raise FovealError("Type the task's name to delete it.")
    delete_task(task)
    messages.success(request, f"{task} was deleted.")
    return redirect("dataset-tasks", task.dataset_id)
