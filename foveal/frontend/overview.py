"""A project's home page, the one view that draws on every app."""

from django.http import HttpResponse

from foveal.annotations.clicks.models import ClickSource
from foveal.annotations.clicks.queries import tally_sources
from foveal.annotations.clicks.views.studies import studies_of
from foveal.annotations.ranks.models import GroundTruth
from foveal.datasets.models import Image
from foveal.datasets.views.datasets import dataset_cards
from foveal.demo.names import PROJECT as DEMO
from foveal.evaluation.views import runs_of
from foveal.frontend.next_steps import next_steps
from foveal.platform.access import Request, enter
from foveal.platform.models import Role
from foveal.platform.pages import page
from foveal.workers.models import Job


def project_home(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug, Role.ANNOTATOR)
    if not request.membership.can_research:
        return page(request, "annotator_home.html")
    return page(
        request,
        "overview.html",
        is_demo=project.name == DEMO,
        steps=next_steps(project),
        datasets=dataset_cards(project)[:8],
        images=Image.objects.filter(dataset__project=project).count(),
        tally=tally_sources(ClickSource.objects.filter(dataset__project=project)),
        truths=GroundTruth.objects.filter(dataset__project=project).count(),
        finished_runs=runs_of(project).filter(job__state=Job.State.DONE).count(),
        studies=studies_of(project)[:5],
        runs=runs_of(project)[:5],
    )
