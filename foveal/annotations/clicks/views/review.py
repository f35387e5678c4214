"""Reviewing, excluding, restoring and erasing participants."""

from django.db.models import Avg, Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from foveal.annotations.clicks.crowd.joining import erase, set_exclusion
from foveal.annotations.clicks.models import Click, Participation, Study
from foveal.platform.access import Request, fetch
from foveal.platform.pages import page, paginate


def participant_list(request: Request, pk: int) -> HttpResponse:
    study, search = fetch(request, Study, pk), request.GET.get("search", "").strip()
    matching = Q(label__icontains=search) | Q(person__istartswith=f"recruited:{search}") if search else Q()
    batches = paginate(request, study.participations.filter(matching).order_by("-pk"), 50)
    clicks = Click.objects.filter(participation__in=[batch.pk for batch in batches]).values("participation")
    figures = {
        row["participation"]: row for row in clicks.annotate(ms=Avg("time_ms"), flagged=Count("pk", filter=~Q(flag="")))
    }
    rows = [(batch, figures.get(batch.pk)) for batch in batches]
    return page(request, "clicks/participants.html", study=study, batches=batches, rows=rows, search=search)


def participant(request: Request, pk: int) -> HttpResponse:
    batch = fetch(request, Participation, pk)
    clicks = batch.clicks.select_related("image").order_by("order")
    return page(request, "clicks/participant.html", study=batch.study, batch=batch, clicks=clicks)


@require_POST
def exclude(request: Request, pk: int, exclusion: str) -> HttpResponse:
    set_exclusion(fetch(request, Participation, pk), exclusion)
    return redirect("participant", pk)


@require_POST
def erase_participant(request: Request, pk: int) -> HttpResponse:
    erase(batch := fetch(request, Participation, pk))
    return redirect("study-participants", batch.study_id)
