"""A participant's arrival, return and withdrawal."""

import secrets
from collections.abc import Mapping
from functools import lru_cache

from django.db.models import F
from django.utils import timezone

from foveal.annotations.clicks.crowd.batches import as_trials
from foveal.annotations.clicks.crowd.counts import recount
from foveal.annotations.clicks.crowd.database import query, study_locked
from foveal.annotations.clicks.crowd.places import choose_batch, open_places, shift_places
from foveal.annotations.clicks.crowd.recruitment import read_link
from foveal.annotations.clicks.models import Participation, Study
from foveal.platform.errors import FovealError
from foveal.platform.throttling import Allowance

ARRIVALS = Allowance(seconds=24 * 3600)
SEPARATORS_PER_BATCH = 12
NOT_OPEN = {
    Study.State.DRAFT.value: "This study has not opened yet.",
    Study.State.PAUSED.value: "This study is paused. Please try again later.",
    Study.State.CLOSED.value: "This study has closed. Thank you for your interest.",
}


def join(
    *,
    key: str,
    browser_key: str,
    device: str,
    link: Mapping[str, str],
    user_agent: str = "",
    network: str | None = None,
    again: bool = False,
) -> Participation:
    """A new batch, or the person's latest one. `again` asks for another after finishing, where the study allows it."""
    system, browser = _describe(user_agent[:400])
    with study_locked(key):
        study = Study.objects.get(key=key)
        recruitment = read_link(study, link)
        person = f"recruited:{next(iter(recruitment.values()))}" if recruitment else f"browser:{browser_key}"
        earlier = _batches_of(study, person)
        if earlier and not (again and may_go_again(study, earlier[-1])):
            return earlier[-1]
        if study.state in NOT_OPEN:
            raise FovealError(NOT_OPEN[study.state])
        if device not in study.devices:
            raise FovealError(f"This study needs a {' or '.join(study.devices)}. Please open the link on one.")
        images = choose_batch(study, {trial.get("pixels", "") for each in earlier for trial in each.trials})
        if images:
            if network is not None and not ARRIVALS.take((key, network), study.batches_per_network):
                raise FovealError("Too many people have joined from your network. Try later, or on mobile data.")
            trials, now = as_trials(images, attention_checks=study.attention_checks), timezone.now()
            shift_places(open_places(trials, ()), +1)
            return Participation.objects.create(
                study=study,
                token=secrets.token_hex(16),
                browser_key=browser_key,
                person=person,
                label=earlier[0].label if earlier else f"P{secrets.token_hex(5).upper()}",
                recruitment=recruitment,
                device=device,
                system=system,
                browser=browser,
                trials=trials,
                separators=draw_separators(study),
                joined_at=now,
                seen_at=now,
            )
    # Raised outside the transaction, so that places which came back stay back.
    raise FovealError("This study has no place left for now. Thank you for your interest.")


def _batches_of(study: Study, person: str) -> list[Participation]:
    is_known = query("SELECT 1 FROM clicks_participation WHERE study_id = %s AND person = %s", study.pk, person)
    return list(study.participations.filter(person=person).order_by("pk")) if is_known else []


def may_go_again(study: Study, latest: Participation) -> bool:
    if study.batches_per_person == 1 or latest.exclusion or not latest.finished:
        return False
    return study.participations.filter(person=latest.person).count() < study.batches_per_person


def draw_separators(study: Study) -> list[str]:
    if study.separators is None:
        return []
    return list(study.separators.images.order_by("?").values_list("file_hash", flat=True)[:SEPARATORS_PER_BATCH])


@lru_cache(maxsize=4096)
def _describe(user_agent: str) -> tuple[str, str]:
    from ua_parser import parse_os, parse_user_agent

    system, browser = (
        parsed.family[:50] if parsed else "" for parsed in (parse_os(user_agent), parse_user_agent(user_agent))
    )
    return system, browser


def erase(participation: Participation) -> None:
    """Delete all of a person's batches and clicks. Only a count of withdrawals remains."""
    with study_locked(participation.study.key):
        study = Study.objects.get(pk=participation.study_id)
        batches = study.participations.filter(person=participation.person)
        if image_ids := {trial.get("image", 0) for each in batches for trial in each.trials}:
            batches.delete()
            recount(study, image_ids)
            Study.objects.filter(pk=study.pk).update(withdrawn=F("withdrawn") + 1)


def set_exclusion(participation: Participation, exclusion: str) -> None:
    """Leave out a batch's clicks and free its places or, with no reason given, restore them."""
    with study_locked(participation.study.key):
        Participation.objects.filter(pk=participation.pk).update(exclusion=exclusion, holds_places=False)
        recount(Study.objects.get(pk=participation.study_id), {trial.get("image", 0) for trial in participation.trials})
