"""A researcher's pages for studies."""

import io

import segno
from django.contrib import messages
from django.db.models import Count, OuterRef, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from foveal.annotations.clicks.analysis import FRAME, analyse, points_in_frame
from foveal.annotations.clicks.crowd.batches import arrange, as_trials, pick
from foveal.annotations.clicks.crowd.joining import SEPARATORS_PER_BATCH
from foveal.annotations.clicks.crowd.places import candidates
from foveal.annotations.clicks.crowd.recruitment import link_parameters
from foveal.annotations.clicks.forms import StudyForm
from foveal.annotations.clicks.models import Participation, Study
from foveal.annotations.clicks.progress import study_progress
from foveal.annotations.clicks.studies import change_study, create_study, delete_study, set_state
from foveal.annotations.clicks.views.heatmaps import heatmap_response
from foveal.annotations.clicks.views.participants import shown_trials, study_page
from foveal.datasets.models import Dataset
from foveal.platform.access import Request, enter, fetch
from foveal.platform.errors import FovealError
from foveal.platform.forms import errors_shown_on, submitted
from foveal.platform.models import Project
from foveal.platform.pages import page, paginate, shareable_url


def studies_of(project: Project) -> QuerySet[Study]:
    studies = Study.objects.filter(dataset__project=project).select_related("dataset", "source")
    finished = Participation.objects.filter(study=OuterRef("pk"), finished=True).values("study")
    return studies.annotate(finishers=Coalesce(finished.annotate(n=Count("*")).values("n"), 0)).order_by("-pk")


def study_list(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    return page(request, "clicks/list.html", studies=studies_of(project), datasets=project.datasets.all())


def dataset_studies(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    return page(
        request, "clicks/dataset.html", dataset=dataset, studies=studies_of(dataset.project).filter(dataset=dataset)
    )


def new_study(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    form = StudyForm(Study(dataset=dataset), **submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(create_study(dataset=dataset, **form.settings()))
    return page(request, "clicks/new.html", dataset=dataset, form=form)


def edit_study(request: Request, pk: int) -> HttpResponse:
    study = fetch(request, Study, pk)
    form = StudyForm(Study.objects.get(pk=pk), **submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            change_study(study, **form.settings())
            messages.success(request, "Saved.")
            return redirect(study)
    return page(request, "clicks/edit.html", study=study, form=form)


@require_POST
def change_state(request: Request, pk: int) -> HttpResponse:
    study = fetch(request, Study, pk)
    if request.POST.get("state") not in Study.State.values:
        raise FovealError("Choose to open, pause or close the study.")
    return redirect(set_state(study, Study.State(request.POST["state"])))


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    delete_study(study := fetch(request, Study, pk))
    return redirect("dataset-studies", study.dataset_id)


def live(request: Request, pk: int) -> HttpResponse:
    study = fetch(request, Study, pk)
    parameters = "&".join(f"{name}={placeholder}" for name, placeholder in link_parameters(study).items())
    link = shareable_url(request, study.participant_path)
    return page(
        request,
        "clicks/live.html",
        study=study,
        link=f"{link}?{parameters}" if parameters else link,
        is_local=link.split("/")[2].startswith(("127.", "localhost")),
        progress=study_progress(study),
        stimuli=paginate(request, study.stimuli.select_related("image").order_by("settled", "valid", "pk"), 24),
    )


def analysis(request: Request, pk: int) -> HttpResponse:
    study = fetch(request, Study, pk)
    return page(request, "clicks/analysis.html", study=study, **analyse(study))


def average_map(request: Request, pk: int) -> HttpResponse:
    study = fetch(request, Study, pk)
    return heatmap_response(points_in_frame(study), FRAME, study.dataset.click_sigma)


def qr_code(request: Request, pk: int) -> HttpResponse:
    drawing = io.BytesIO()
    link = shareable_url(request, fetch(request, Study, pk).participant_path)
    segno.make_qr(link).save(drawing, kind="png", scale=12)
    return HttpResponse(drawing.getvalue(), "image/png")


def preview(request: Request, pk: int) -> HttpResponse:
    """The participant's page with its batch built in. Its script then sends nothing."""
    study = fetch(request, Study, pk)
    chosen = pick(candidates(study, below=2**31 - 1), size=study.batch_size, per_scene=study.frames_per_scene)
    if not chosen:
        raise FovealError("Every image of this study is settled, so there is nothing to preview.")
    separators = study.separators.images.order_by("?")[:SEPARATORS_PER_BATCH] if study.separators else []
    trials = as_trials(arrange(chosen), attention_checks=study.attention_checks)
    batch = {
        "trials": shown_trials(trials, lambda _, trial: reverse("image-display", args=[trial["image"]])),
        "separators": [reverse("image-display", args=[image.pk]) for image in separators],
        "answered": [],
    }
    return study_page(request, study, preview=batch)
