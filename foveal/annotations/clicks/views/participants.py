"""All that a participant's browser talks to. A batch's token is its only credential."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

import orjson
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST, require_safe

from foveal.annotations.clicks.crowd.answers import MAX_CURSOR_POINTS, read_answer, store_answer
from foveal.annotations.clicks.crowd.batches import Trial
from foveal.annotations.clicks.crowd.database import query, study_locked
from foveal.annotations.clicks.crowd.joining import NOT_OPEN, erase, join, may_go_again
from foveal.annotations.clicks.crowd.recruitment import ending, ending_without_consent, link_parameters
from foveal.annotations.clicks.models import Participation, Study
from foveal.datasets.files import content_name
from foveal.platform.errors import FovealError
from foveal.platform.pages import page
from foveal.platform.storage import read_file
from foveal.platform.throttling import network_of

PICTURES = """
    SELECT p.trials, p.separators, d.project_id
    FROM clicks_participation p JOIN clicks_study s ON s.id = p.study_id JOIN datasets_dataset d ON d.id = s.dataset_id
    WHERE p.token = %s AND s.key = %s
"""


def json_exchange(view: Callable[..., Mapping[str, Any]]) -> Callable[..., HttpResponse]:
    """JSON in and out. 400 and 404 are final; the browser retries anything else."""

    @wraps(view)
    def exchange(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            sent = orjson.loads(request.body)
            if not isinstance(sent, dict):
                raise FovealError("Send a JSON object.")
            reply, status = view(request, sent, **arguments), 200
        except (FovealError, orjson.JSONDecodeError) as error:
            reply, status = {"error": str(error)}, 400
        except ObjectDoesNotExist:
            reply, status = {"error": "This study, or your part in it, no longer exists."}, 404
        return HttpResponse(orjson.dumps(reply), "application/json", status)

    return require_POST(exchange)


def study_page(request: HttpRequest, study: Study, **extra: Any) -> HttpResponse:
    settings = {
        "path": study.participant_path,
        "idParameter": next(iter(link_parameters(study)), None),
        "prompt": study.prompt,
        "practice": study.practice,
        "separatorCount": study.separator_count,
        "separatorMs": study.separator_ms,
        "maxCursorPoints": MAX_CURSOR_POINTS,
    }
    closed = "" if extra else NOT_OPEN.get(study.state)
    response = page(request, "clicks/take_part.html", study=study, settings=settings | extra, closed=closed)
    response["Cache-Control"] = "no-cache"
    return response


def shown_trials(trials: Sequence[Trial], address: Callable[[int, Trial], str]) -> list[Trial]:
    return [
        trial if "ring" in trial else {"width": trial["width"], "height": trial["height"], "url": address(at, trial)}
        for at, trial in enumerate(trials)
    ]


@require_safe
def take_part(request: HttpRequest, key: str) -> HttpResponse:
    return study_page(request, get_object_or_404(Study, key=key))


@json_exchange
def visit(request: HttpRequest, sent: Mapping[str, Any], key: str) -> dict[str, Any]:
    with study_locked(key):
        query("UPDATE clicks_study SET visits = visits + 1 WHERE key = %s AND state = 'open'", key)
    return {}


@json_exchange
def decline(request: HttpRequest, sent: Mapping[str, Any], key: str) -> dict[str, str]:
    with study_locked(key):
        query("UPDATE clicks_study SET declined = declined + 1 WHERE key = %s", key)
    return ending_without_consent(Study.objects.get(key=key))


@json_exchange
def join_study(request: HttpRequest, sent: Mapping[str, Any], key: str) -> dict[str, Any]:
    browser_key = sent.get("browser_key")
    if not (isinstance(browser_key, str) and browser_key.isalnum() and 16 <= len(browser_key) <= 64):
        raise FovealError("browser_key must be 16 to 64 letters and digits.")
    batch = join(
        key=key,
        browser_key=browser_key,
        device=str(sent.get("device")),
        user_agent=request.META.get("HTTP_USER_AGENT", ""),
        network=network_of(request),
        link=request.GET.dict(),
        again=bool(sent.get("again")),
    )
    base = f"{request.path.removesuffix('join')}{batch.token}"
    return {
        "base": base,
        "trials": shown_trials(batch.trials, lambda position, _: f"{base}/image/{position}"),
        "separators": [f"{base}/separator/{position}" for position in range(len(batch.separators))],
        "answered": batch.answered,
        "ending": _ending(batch) if batch.finished else None,
    }


@json_exchange
def answer(request: HttpRequest, sent: Mapping[str, Any], key: str, token: str) -> dict[str, Any]:
    finished = store_answer(key=key, token=token, position=sent.get("position"), answer=read_answer(sent))
    return {"ending": _ending(Participation.objects.get(token=token)) if finished else None}


def _ending(batch: Participation) -> dict[str, Any]:
    return {**ending(batch.study, batch), "again": may_go_again(batch.study, batch)}


@json_exchange
def withdraw(request: HttpRequest, sent: Mapping[str, Any], key: str, token: str) -> dict[str, Any]:
    batch = Participation.objects.get(token=token, study__key=key)
    # A recruiter's id is enough to resume a batch, but such ids can be guessed.
    if not secrets.compare_digest(str(sent.get("browser_key")).encode(), batch.browser_key.encode()):
        raise FovealError("To erase your answers, use the browser in which you began, or ask the researcher.")
    erase(batch)
    return {}


@require_safe
def picture(request: HttpRequest, key: str, token: str, position: int, is_separator: bool = False) -> HttpResponse:
    try:
        [(trials, separators, project_id)] = query(PICTURES, token, key)
        digest = orjson.loads(separators)[position] if is_separator else orjson.loads(trials)[position]["file"]
    except (ValueError, LookupError) as error:
        raise Http404 from error
    content = read_file(content_name(project_id, digest, "display"))
    return HttpResponse(content, "image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
