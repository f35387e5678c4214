"""A project's home page, the one view that draws on every app."""

from django.http import HttpResponse

from foveal.annotations.clicks.queries import valid_clicks
from foveal.annotations.clicks.views.studies import studies_of
from foveal.datasets.views.datasets import dataset_cards
from foveal.evaluation.views import runs_of
from foveal.platform.access import Request, enter
from foveal.platform.models import Role
from foveal.platform.pages import page


def project_home(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug, Role.ANNOTATOR)
    if not request.membership.can_research:
        return page(request, "annotator_home.html")
    return page(
        request,
        "overview.html",
        datasets=dataset_cards(project)[:8],
        has_clicks=valid_clicks().filter(source__dataset__project=project).exists(),
        studies=studies_of(project)[:5],
        runs=runs_of(project)[:5],
    )
