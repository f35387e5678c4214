"""Clicks as tables. Rows that cleaning leaves out are kept, with the reason in `left_out`."""

from collections.abc import Iterator
from math import isnan
from typing import Any

from django.db.models import QuerySet

from foveal.annotations.clicks.crowd.recruitment import link_parameters
from foveal.annotations.clicks.cursor import unpack_path
from foveal.annotations.clicks.models import Click, ClickSource, Study
from foveal.datasets.models import Dataset
from foveal.datasets.reading.clicks import DETAILS
from foveal.platform.exports import as_table, register_export
from foveal.platform.tables import Table

CLICK_COLUMNS = {
    "image": "image__path",
    "x": "x",
    "y": "y",
    "participant": "participant",
    "order": "order",
    "time_ms": "time_ms",
    "duration_ms": "duration_ms",
    "left_out": "flag",
    "simulated": "source__simulated",
    "source": "source__name",
    **{name: name for name in DETAILS},
    "click": "pk",
}


def _sources(subject: Dataset | Study) -> QuerySet[ClickSource]:
    return subject.click_sources.all() if isinstance(subject, Dataset) else ClickSource.objects.filter(study=subject)


def _by_source(sources: QuerySet[ClickSource], *fields: str, **conditions: Any) -> Iterator[tuple[Any, ...]]:
    """One source at a time comes straight from an index, so the database has nothing to sort."""
    for source in sources:
        yield from Click.objects.filter(source=source, **conditions).order_by("pk").values_list(*fields).iterator()


def clicks_table(sources: QuerySet[ClickSource]) -> Table:
    return Table(list(CLICK_COLUMNS), _by_source(sources, *CLICK_COLUMNS.values()))


def cursor_table(sources: QuerySet[ClickSource]) -> Table:
    clicks = _by_source(
        sources, "image__path", "pk", "flag", "source__simulated", "cursor_path", cursor_path__isnull=False
    )
    rows = (
        (image, x, y, None if isnan(time) else time, step, *about)
        for image, *about, path in clicks
        for step, (x, y, time) in enumerate(unpack_path(path).tolist(), 1)
    )
    return Table(["image", "x", "y", "time_ms", "step", "click", "left_out", "simulated"], rows)


def participants_table(study: Study) -> Table:
    """Recruiters' ids appear here and nowhere else, so that the clicks can be shared without them."""
    parameters = list(link_parameters(study))
    rows = (
        (
            *(
                batch.label,
                *map(batch.recruitment.get, parameters),
                batch.status,
                len(batch.answered),
                len(batch.trials),
            ),
            *(batch.device, batch.system, batch.browser, batch.joined_at.isoformat(), batch.seen_at.isoformat()),
            study.source.simulated,
        )
        for batch in study.participations.order_by("pk").iterator()
    )
    about = ["status", "answered", "trials", "device", "system", "browser", "joined_at", "last_seen_at", "simulated"]
    return Table(["participant", *parameters, *about], rows)


for _subject in (Dataset, Study):
    register_export(_subject, "clicks", "Clicks", as_table(lambda subject: clicks_table(_sources(subject))))
    register_export(_subject, "cursor-paths", "Cursor paths", as_table(lambda subject: cursor_table(_sources(subject))))
register_export(Study, "participants", "Participants", as_table(participants_table))
