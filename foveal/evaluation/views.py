from django.db.models import Exists, OuterRef, QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from foveal.datasets.models import Dataset
from foveal.datasets.selection import TRAITS, having
from foveal.evaluation.files import artefact_response
from foveal.evaluation.forms import LaunchForm, preset_values
from foveal.evaluation.gallery import results_page
from foveal.evaluation.kinds import find_kind, run_kinds
from foveal.evaluation.launching import delete_run, launch_run
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.models import Configuration, Run
from foveal.platform.access import Request, enter, fetch
from foveal.platform.forms import errors_shown_on, submitted
from foveal.platform.models import Project
from foveal.platform.pages import page, paginate


def runs_of(project: Project) -> QuerySet[Run]:
    runs = Run.objects.filter(dataset__project=project).select_related("job", "dataset").defer("summary", "pinned")
    return runs.order_by("-pk")


def run_list(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    return page(
        request, "evaluation/list.html", runs=paginate(request, runs_of(project)), datasets=project.datasets.all()
    )


def dataset_runs(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    kinds = [
        (
            kind,
            [TRAITS[name] for name in kind.needs_of(dataset, {}) if not having(dataset.images.all(), [name]).exists()],
        )
        for kind in run_kinds().values()
    ]
    runs = paginate(request, runs_of(dataset.project).filter(dataset=dataset))
    return page(request, "evaluation/dataset.html", dataset=dataset, kinds=kinds, runs=runs)


def launch(request: Request, pk: int, kind: str) -> HttpResponse:
    dataset, chosen = fetch(request, Dataset, pk), find_kind(kind)
    initial = preset_values(chosen, request.GET.get("preset")) | request.GET.dict()
    if "methods" in request.GET:
        initial["methods"] = request.GET["methods"].split(",")
    form = LaunchForm(chosen, dataset, initial=initial, **submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(launch_run(**form.launch_arguments()))
    templates = [f"evaluation/{chosen.name}/launch.html", "evaluation/launch.html"]
    return render(request, templates, {"form": form, "dataset": dataset, "kind": chosen})


def dashboard(request: Request, pk: int) -> HttpResponse:
    run = fetch(request, Run, pk)
    kind = find_kind(run.kind)
    if not run.summary:
        return page(request, "evaluation/run.html", run=run, kind=kind)
    configuration = _chosen_configuration(request, run)
    board = leaderboard(run, kind, kind.leaderboard_of(run))
    metric = kind.metrics.get(request.GET.get("metric", ""), board.metrics[0])
    shared = {
        "run": run,
        "kind": kind,
        "board": board,
        "configuration": configuration,
        "metric": metric,
    }
    context = shared | dict(kind.dashboard(run, request.GET))
    if "results" not in context:
        context["results"] = results_page(configuration, metric, request.GET)
    return page(request, f"evaluation/{kind.name}/dashboard.html", **context)


def run_image(request: Request, pk: int, image_pk: int) -> HttpResponse:
    run = fetch(request, Run, pk)
    kind, configuration = find_kind(run.kind), _chosen_configuration(request, run)
    entry = get_object_or_404(run.entries.select_related("image"), image=image_pk)
    result = get_object_or_404(configuration.results, image=image_pk, object=None)
    is_scored = Exists(run.entries.filter(scored=True, image=OuterRef("pk")))
    siblings = run.dataset.images.filter(is_scored).order_by("path").values_list("pk", flat=True)
    shared = {
        "run": run,
        "kind": kind,
        "image": entry.image,
        "configuration": configuration,
        "result": result,
        "figures": [(metric, result.values.get(key)) for key, metric in kind.metrics.items()],
        "previous": siblings.filter(path__lt=entry.image.path).last(),
        "next": siblings.filter(path__gt=entry.image.path).first(),
    }
    return page(
        request, f"evaluation/{kind.name}/image.html", **shared | dict(kind.image_view(entry, result, request.GET))
    )


def artefact(request: Request, pk: str, name: str) -> FileResponse:
    return artefact_response(fetch(request, Run, int(pk)), name)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    run = fetch(request, Run, pk)
    delete_run(run)
    return redirect("dataset-runs", run.dataset_id)


def _chosen_configuration(request: Request, run: Run) -> Configuration:
    configurations = run.configurations.all()
    return configurations.filter(label=request.GET.get("method", "")).first() or configurations[0]
