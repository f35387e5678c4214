"""A page that leads to each feature in the example project, and says how to add the runs that are missing."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Model
from django.http import HttpResponse
from django.urls import reverse

from foveal.annotations.clicks.models import Study
from foveal.annotations.ranks.models import GroundTruth, Task
from foveal.datasets.models import Image
from foveal.demo import names
from foveal.demo.examples import EXAMPLES, Cost
from foveal.demo.running import example_runs
from foveal.platform.access import Request, enter
from foveal.platform.models import Project
from foveal.platform.pages import page


class Stop(NamedTuple):
    title: str
    shows: str
    route: str
    row: Model | None

    @property
    def url(self) -> str:
        return reverse(self.route, args=[self.row.slug if isinstance(self.row, Project) else self.row and self.row.pk])


def tour(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    if project.name != names.PROJECT:
        return page(request, "tour.html")
    runs = example_runs(project)
    examples = [(example, runs.get(example.title)) for example in EXAMPLES]
    return page(
        request,
        "tour.html",
        stops={title: [stop for stop in stops if stop.row] for title, stops in _stops(project)},
        runs={
            "Score methods": [each for each in examples if each[0].cost < Cost.MODEL],
            "Use pretrained models": [each for each in examples if each[0].cost >= Cost.MODEL],
        },
        is_working=any(run.job and run.job.is_running for run in runs.values()),
    )


def _stops(project: Project) -> Iterator[tuple[str, list[Stop]]]:
    """A row is None once it has been renamed or deleted."""
    photos = project.datasets.filter(name=names.PHOTOGRAPHS).first()
    image = Image.objects.filter(dataset=photos or 0, path="motorcycle").first()
    study, task, truth = (
        {row.name: row for row in rows.filter(dataset=photos or 0)}.get
        for rows in (Study.objects.all(), Task.objects.all(), GroundTruth.objects.all())
    )
    yield (
        "Look at images",
        [
            Stop("Overlays", "An image with its clicks, heatmap, masks and depth.", "image", image),
            Stop("What if?", "Remove an object, and see where SaRa's attention goes.", "what-if", image),
            Stop("Depth layers", "Split an object by its distance.", "image-layers", image),
            Stop("Subsets", "Named selections for studies, tasks and runs.", "subsets", photos),
            Stop("Import", "Your own photos, or COCO, COTS and tables of clicks or ranks.", "upload", project),
        ],
    )
    yield (
        "Collect clicks",
        [
            Stop("Take part", "The click test, as a participant sees it.", "study-preview", study(names.OPEN_STUDY)),
            Stop("A live study", "Its link, QR code and coverage. It stops early.", "study", study(names.OPEN_STUDY)),
            Stop("Enough participants?", "Reliability, centre bias and times.", "study-analysis", study(names.CROWD)),
            Stop("Participants", "Review, exclude or erase each one.", "study-participants", study(names.CROWD)),
        ],
    )
    yield (
        "Rank objects",
        [
            Stop("The workbench", "Rank by keyboard; outline by wand or SAM.", "task-annotate", task(names.OPEN_TASK)),
            Stop("Importance", "Agreement between annotators, and what to settle.", "task", task(names.RANK_TASK)),
            Stop("Order of attention", "A task that numbers the objects.", "task", task(names.ORDER_TASK)),
            Stop("Ground truth", "A frozen version, with who said what.", "ground-truth", truth(names.RANKS)),
        ],
    )
    yield (
        "Compare and share",
        [
            Stop("Leaderboard", "Methods from all runs, as a figure or LaTeX.", "dataset-leaderboard", photos),
            Stop("Members", "Invite annotators and researchers.", "members", project),
            Stop("Workers and models", "What can run on this site.", "workers", project),
        ],
    )
