"""How far a study has come."""

from dataclasses import dataclass
from datetime import timedelta
from math import ceil
from typing import NamedTuple

from django.db.models import Count, Max, Min, Q, Sum
from django.db.models.functions import Least
from django.utils import timezone

from foveal.annotations.clicks.models import Study


@dataclass(frozen=True)
class StudyProgress:
    visits: int
    declined: int
    withdrawn: int
    began: int
    active: int
    finished: int
    excluded: int
    images: int
    complete_images: int
    fewest_clicks: int
    most_clicks: int
    clicks_wanted: int
    clicks_covered: int
    participants_needed: int
    """Who finish their batch; fewer where images settle early."""

    @property
    def completion_rate(self) -> float | None:
        return self.finished / self.began if self.began else None


class Group(NamedTuple):
    finished: bool
    exclusion: str
    device: str
    people: int


def headcount(study: Study) -> list[Group]:
    """Read from an index alone."""
    return list(map(Group._make, study.participations.values_list(*Group._fields[:3]).annotate(n=Count("*"))))


def study_progress(study: Study) -> StudyProgress:
    recently = timezone.now() - timedelta(minutes=study.silence_minutes)
    groups = headcount(study)
    images = study.stimuli.aggregate(
        images=Count("pk"),
        complete_images=Count("pk", filter=Q(settled=True) | Q(valid__gte=study.target_clicks)),
        fewest_clicks=Min("valid", default=0),
        most_clicks=Max("valid", default=0),
        missing=Sum(study.target_clicks - Least("valid", study.target_clicks), filter=Q(settled=False), default=0),
    )
    wanted, missing = images["images"] * study.target_clicks, images.pop("missing")
    return StudyProgress(
        visits=study.visits,
        declined=study.declined,
        withdrawn=study.withdrawn,
        began=sum(group.people for group in groups),
        active=study.participations.filter(holds_places=True, seen_at__gt=recently).count(),
        finished=sum(group.people for group in groups if group.finished),
        excluded=sum(group.people for group in groups if group.exclusion),
        clicks_wanted=wanted,
        clicks_covered=wanted - missing,
        participants_needed=ceil(missing / (min(study.batch_size, images["images"]) or 1)),
        **images,
    )
