"""Working a study's flags and counts out afresh, after anything but a plain answer has changed them."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Case, Count, QuerySet, Value, When

from foveal.annotations.clicks.crowd.places import open_places
from foveal.annotations.clicks.crowd.votes import regions_of, stopping_rule
from foveal.annotations.clicks.models import Click, Stimulus, Study


def recount(study: Study, image_ids: Collection[int] | None = None) -> None:
    """For these images, or all. Call with the study locked."""
    clicks, stimuli = study.source.clicks.all(), study.stimuli.select_related("image")
    if image_ids is not None:
        clicks, stimuli = clicks.filter(image__in=image_ids), stimuli.filter(image__in=image_ids)
    _flag(study, clicks)
    valid = dict(clicks.filter(flag="").values_list("image").annotate(Count("pk")))
    holders = study.participations.filter(holds_places=True).values_list("trials", "answered")
    held = Counter(stimulus for trials, answered in holders for stimulus in open_places(trials, answered))
    points = defaultdict(list)
    for image_id, x, y in clicks.filter(flag="").values_list("image", "x", "y") if study.stops_early else ():
        points[image_id].append((x, y))
    changed = []
    for stimulus in stimuli:
        count, votes = valid.get(stimulus.image_id, 0), None
        if stimulus.image_id in points:
            regions = regions_of(
                study.key, study.object_set_id, study.object_version, stimulus.image_id, stimulus.image.shape
            )
            votes = regions.votes(points[stimulus.image_id])
        figures = count, count + held[stimulus.pk], votes, stopping_rule(study).is_settled(votes or [], clicks=count)
        if figures != (stimulus.valid, stimulus.taken, stimulus.votes, stimulus.settled):
            stimulus.valid, stimulus.taken, stimulus.votes, stimulus.settled = figures
            changed.append(stimulus)
    Stimulus.objects.bulk_update(changed, ["valid", "taken", "votes", "settled"], batch_size=200)


def _flag(study: Study, clicks: QuerySet[Click]) -> None:
    clicks.update(
        flag=Case(
            When(participation__in=study.participations.exclude(exclusion=""), then=Value(Click.Flag.EXCLUDED)),
            When(time_ms__lt=study.source.fastest_ms, then=Value(Click.Flag.TOO_FAST)),
            When(time_ms__gt=study.source.slowest_ms, then=Value(Click.Flag.TOO_SLOW)),
            default=Value(""),
        )
    )
