"""Storing an answer, once."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from math import dist
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.utils import timezone

from foveal.annotations.clicks.crowd.batches import Trial
from foveal.annotations.clicks.crowd.database import as_aware, query, study_locked
from foveal.annotations.clicks.crowd.joining import set_exclusion
from foveal.annotations.clicks.crowd.places import open_places, shift_places
from foveal.annotations.clicks.crowd.votes import regions_of
from foveal.annotations.clicks.cursor import pack_path
from foveal.annotations.clicks.models import Click, Participation, Study
from foveal.metrics.stopping import StoppingRule
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError

MAX_CURSOR_POINTS = 2000
POINTERS = ("mouse", "touch", "pen", "")
BATCH = """
    SELECT p.id, p.label, p.device, p.system, p.browser, p.trials, p.answered, p.holds_places, p.exclusion,
        p.seen_at, p.longest_pause,
        c.id, c.fastest_ms, c.slowest_ms, s.target, s.min_clicks, s.confidence, s.object_set_id, s.object_version
    FROM clicks_participation p
        JOIN clicks_study s ON s.id = p.study_id JOIN clicks_clicksource c ON c.id = s.source_id
    WHERE p.token = %s AND s.key = %s
"""
ADVANCE = """
    UPDATE clicks_participation SET answered = %s, seen_at = %s, longest_pause = %s, finished = %s, holds_places = %s
    WHERE id = %s
"""


class Batch(NamedTuple):
    id: int
    label: str
    device: str
    system: str
    browser: str
    trials: str
    answered: str
    holds_places: bool
    exclusion: str
    seen_at: datetime
    longest_pause: float
    source: int
    fastest_ms: int
    slowest_ms: int
    target: str
    min_clicks: int
    confidence: float
    object_set: int | None
    object_version: int


@dataclass(frozen=True)
class Answer:
    """Its fields are those of a Click."""

    x: float
    y: float
    time_ms: float
    displayed_width: float
    displayed_height: float
    pixel_ratio: float
    pointer: str
    was_hidden: bool
    was_resized: bool
    cursor_path: bytes | None


NUMBERS = [field.name for field in fields(Answer) if field.type is float]


def read_answer(sent: Mapping[str, Any]) -> Answer:
    """Check what a browser sent. Its `path` is a flat list of x, y and time."""
    for name in NUMBERS:
        if type(sent.get(name)) not in (int, float) or not 0 <= sent[name] < 1e12:
            raise FovealError(f"{name} must be a number from 0.")
    path = sent.get("path", [])
    if not isinstance(path, list) or len(path) % 3 or len(path) > 3 * MAX_CURSOR_POINTS:
        raise FovealError(f"path must be a flat list of x, y and time for at most {MAX_CURSOR_POINTS:,} points.")
    if not set(map(type, path)) <= {int, float} or max(map(abs, path), default=0) > 1e12:
        raise FovealError("path must hold only numbers.")
    return Answer(
        **{name: sent[name] for name in NUMBERS},
        pointer=sent["pointer"] if sent.get("pointer") in POINTERS else "",
        was_hidden=bool(sent.get("was_hidden")),
        was_resized=bool(sent.get("was_resized")),
        cursor_path=pack_path(np.array(path).reshape(-1, 3)) if path else None,
    )


def store_answer(*, key: str, token: str, position: Any, answer: Answer) -> bool:
    """Returns whether the batch is now complete. A repeat changes nothing, and a late answer is still stored."""
    with study_locked(key):
        if not (rows := query(BATCH, token, key)):
            raise Participation.DoesNotExist
        batch = Batch._make(rows[0])
        trials, answered = orjson.loads(batch.trials), orjson.loads(batch.answered)
        if type(position) is not int or not 0 <= position < len(trials):
            raise FovealError("This batch has no trial at that position.")
        if position in answered:
            return len(answered) == len(trials)
        trial = trials[position]
        if answer.x >= trial["width"] or answer.y >= trial["height"]:
            raise FovealError("The point is outside the image.")
        if not batch.holds_places and not batch.exclusion:
            shift_places(open_places(trials, answered), +1)  # They were given up for lost, and are back.
        now = timezone.now()
        pause = max(batch.longest_pause, (now - as_aware(batch.seen_at)).total_seconds()) if answered else 0
        answered.append(position)
        finished = len(answered) == len(trials)
        holds_places = not (finished or batch.exclusion)
        query(ADVANCE, orjson.dumps(answered).decode(), now, pause, finished, holds_places, batch.id)
        if ring := trial.get("ring"):
            if dist((answer.x, answer.y), (ring["x"], ring["y"])) > ring["radius"] and not batch.exclusion:
                set_exclusion(Participation.objects.get(pk=batch.id), Participation.Exclusion.FAILED_CHECK)
        else:
            _store_click(key, batch, trial, answer, order=sum("image" in each for each in trials[: position + 1]))
        return finished


def _store_click(key: str, batch: Batch, trial: Trial, answer: Answer, *, order: int) -> None:
    flag = (
        Click.Flag.EXCLUDED if batch.exclusion else Click.time_flag(answer.time_ms, batch.fastest_ms, batch.slowest_ms)
    )
    row = vars(answer) | {
        "source_id": batch.source,
        "image_id": trial["image"],
        "participation_id": batch.id,
        "participant": batch.label,
        "order": order,
        "flag": str(flag),
        "device": batch.device,
        "system": batch.system,
        "browser": batch.browser,
    }
    insert_rows(Click, list(row), [list(row.values())])
    if not flag:
        query("UPDATE clicks_stimulus SET valid = valid + 1 WHERE id = %s", trial["stimulus"])
        if batch.target == Study.Target.CONFIDENCE:
            _vote(key, batch, trial, answer)
    elif not batch.exclusion:
        shift_places([trial["stimulus"]], -1)


def _vote(key: str, batch: Batch, trial: Trial, answer: Answer) -> None:
    regions = regions_of(key, batch.object_set, batch.object_version, trial["image"], (trial["height"], trial["width"]))
    [(valid, earlier)] = query("SELECT valid, votes FROM clicks_stimulus WHERE id = %s", trial["stimulus"])
    votes = regions.votes([(answer.x, answer.y)], orjson.loads(earlier or "null"))
    settled = StoppingRule(batch.min_clicks, batch.confidence).is_settled(votes, clicks=valid)
    query("UPDATE clicks_stimulus SET votes = %s, settled = %s WHERE id = %s", str(votes), settled, trial["stimulus"])
