"""Working a study's flags and counts out afresh, after anything but a plain answer has changed them."""

from collections import Counter
from collections.abc import Collection, Sequence

from django.db.models import Case, Count, QuerySet, Value, When

from foveal.annotations.clicks.crowd.database import query
from foveal.annotations.clicks.crowd.places import open_places
from foveal.annotations.clicks.crowd.votes import regions_by_image, stopping_rule
from foveal.annotations.clicks.models import Click, Stimulus, Study
from foveal.annotations.clicks.queries import points_by_image
from foveal.datasets.queries import on_images
from foveal.platform.tables import in_blocks

IMAGES_AT_ONCE = 100
STORE = "UPDATE clicks_stimulus SET valid = %s, taken = %s, settled = %s, votes = %s WHERE id = %s"


def recount(study: Study, image_ids: Collection[int] | None = None) -> None:
    """For these images, or all. Call with the study locked."""
    clicks = study.source.clicks.all()
    stimuli = study.stimuli.select_related("image").defer("image__captions")
    if image_ids is not None:
        clicks, stimuli = on_images(clicks, image_ids), stimuli.filter(image__in=image_ids)
    _flag(study, clicks)
    valid = Counter(dict(clicks.filter(flag="").values_list("image").annotate(Count("pk"))))
    holders = study.participations.filter(holds_places=True).values_list("trials", "answered")
    held = Counter(stimulus for trials, answered in holders for stimulus in open_places(trials, answered))
    rule = stopping_rule(study)
    for block in in_blocks(stimuli, IMAGES_AT_ONCE):
        votes = _votes(study, block) if study.stops_early else {}
        for each in block:
            count, cast = valid[each.image_id], votes.get(each.image_id)
            figures = count, count + held[each.pk], rule.is_settled(cast or [], clicks=count)
            if (*figures, cast) != (each.valid, each.taken, each.settled, each.votes):
                query(STORE, *figures, cast and str(cast), each.pk)


def _votes(study: Study, stimuli: Sequence[Stimulus]) -> dict[int, list[int]]:
    shapes = {each.image_id: each.image.shape for each in stimuli}
    regions = regions_by_image(study.object_set_id, study.object_version, shapes)
    return {pk: regions[pk].votes(points) for pk, points in points_by_image(study.source_id, list(shapes)).items()}


def _flag(study: Study, clicks: QuerySet[Click]) -> None:
    flag = Case(
        When(participation__in=study.participations.exclude(exclusion=""), then=Value(Click.Flag.EXCLUDED)),
        When(time_ms__lt=study.source.fastest_ms, then=Value(Click.Flag.TOO_FAST)),
        When(time_ms__gt=study.source.slowest_ms, then=Value(Click.Flag.TOO_SLOW)),
        default=Value(""),
    )
    clicks.exclude(flag=flag).update(flag=flag)
