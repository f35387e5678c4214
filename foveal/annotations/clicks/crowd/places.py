"""Places: who holds them, and when they come back. Call these with the study locked."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta

import orjson
from django.utils import timezone

from foveal.annotations.clicks.crowd.batches import Candidate, Trial, arrange, pick
from foveal.annotations.clicks.crowd.database import as_aware, query
from foveal.annotations.clicks.models import Study

OVERTAKERS, PACERS, MARGIN = 3, 20, 2
FINISHERS = """
    SELECT joined_at, longest_pause FROM clicks_participation
    WHERE study_id = %s AND finished ORDER BY joined_at DESC LIMIT %s
"""
# Drawing the next lot in SQL (the MINSTD generator) lets one statement serve a whole batch.
NEXT_LOT = "CAST(lot AS BIGINT) * 48271 %% 2147483647"
CANDIDATES = """
    SELECT s.id, s.taken, i.id, i.width, i.height, i.file_hash, i.pixel_hash,
        COALESCE(NULLIF(i.scene, ''), i.pixel_hash), COALESCE(NULLIF(i."group", ''), NULLIF(i.scene, ''), i.pixel_hash)
    FROM clicks_stimulus s JOIN datasets_image i ON i.id = s.image_id
    WHERE s.study_id = %s AND s.settled = %s AND s.taken < %s ORDER BY s.taken, s.lot, s.id LIMIT %s OFFSET %s
"""


def open_places(trials: Sequence[Trial], answered: Collection[int]) -> list[int]:
    """The stimuli that a participant has still to answer."""
    return [trial["stimulus"] for at, trial in enumerate(trials) if "stimulus" in trial and at not in answered]


def shift_places(stimuli: Sequence[int], change: int) -> None:
    if stimuli:
        slots = ", ".join(["%s"] * len(stimuli))
        query(
            f"UPDATE clicks_stimulus SET taken = taken + %s, lot = {NEXT_LOT} WHERE id IN ({slots})", change, *stimuli
        )


def candidates(study: Study, *, below: int) -> Iterator[Candidate]:
    """Least taken first, read a page at a time."""
    offset, limit = 0, 3 * study.batch_size
    while rows := query(CANDIDATES, study.pk, False, below, limit, offset):
        yield from map(Candidate._make, rows)
        offset, limit = offset + limit, 4 * limit


def choose_batch(study: Study, seen: Collection[str]) -> list[Candidate]:
    """The images that most need a click, or none if no place is free.

    A fixed target may be passed by one click, so that the last participants still get a whole batch.
    """

    def neediest() -> list[Candidate]:
        below = study.target_clicks + (not study.stops_early)
        return pick(candidates(study, below=below), size=study.batch_size, per_scene=study.frames_per_scene, seen=seen)

    _release_silent(study, since=timezone.now() - timedelta(minutes=study.silence_minutes))
    chosen = neediest()
    is_short = len(chosen) < study.batch_size or chosen[-1].taken >= study.target_clicks
    if is_short and _release_stalled(study):
        chosen = neediest()
    return arrange(chosen) if chosen and chosen[0].taken < study.target_clicks else []


def _release_stalled(study: Study) -> bool:
    """Rather than turn someone away, take the places of those who have been silent far longer than others ever were."""
    recent = query(FINISHERS, study.pk, PACERS)
    released = len(recent) >= OVERTAKERS and _release_silent(study, since=as_aware(recent[OVERTAKERS - 1][0]))
    if len(recent) == PACERS and (longest := max(pause for _, pause in recent)):
        # Before the first answer come the downloads and any practice, so that wait is no pause.
        released |= _release_silent(study, since=timezone.now() - timedelta(seconds=MARGIN * longest), only_begun=True)
    return released


def _release_silent(study: Study, *, since: datetime, only_begun: bool = False) -> bool:
    silent = "study_id = %s AND holds_places AND seen_at < %s" + " AND seen_at > joined_at" * only_begun
    holders = query(f"SELECT trials, answered FROM clicks_participation WHERE {silent}", study.pk, since)
    for trials, answered in holders:
        shift_places(open_places(orjson.loads(trials), orjson.loads(answered)), -1)
    if holders:
        query(f"UPDATE clicks_participation SET holds_places = FALSE WHERE {silent}", study.pk, since)
    return bool(holders)
