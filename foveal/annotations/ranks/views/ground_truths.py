from typing import Any

from django.http import HttpResponse

from foveal.annotations.ranks.models import GroundTruth, GroundTruthImage, RankKind
from foveal.annotations.ranks.task_exports import by_unit
from foveal.datasets.models import ImageObject
from foveal.platform.access import Request, fetch
from foveal.platform.pages import page, paginate


def ground_truth(request: Request, pk: int) -> HttpResponse:
    truth, search = fetch(request, GroundTruth, pk), request.GET.get("search", "")
    matching = truth.entries.filter(image__path__icontains=search).select_related("image").order_by("image__path")
    entries = paginate(request, matching, 12)
    labels: dict[Any, str] = {}
    if truth.kind == RankKind.ORDER:
        objects = ImageObject.objects.filter(image__in=[each.image_id for each in entries])
        labels = dict(objects.values_list("pk", "label"))
    return page(
        request,
        "ranks/ground_truth.html",
        truth=truth,
        images=truth.entries.count(),
        search=search,
        entries=entries,
        cards=[(entry, _history(entry, labels)) for entry in entries],
    )


def _history(entry: GroundTruthImage, labels: dict[Any, str]) -> list[tuple[str, int | None, list[int | None]]]:
    """A row per label or object, most important first: its name, the agreed value and each annotator's."""
    agreed, said = by_unit(entry.answer), [by_unit(answer) for answer in entry.answers.values()]
    units = sorted(agreed, key=lambda unit: -agreed[unit]) if isinstance(entry.answer, dict) else list(agreed)
    units += sorted({unit for answer in said for unit in answer} - agreed.keys())
    return [(labels.get(unit, unit), agreed.get(unit), [answer.get(unit) for answer in said]) for unit in units]
