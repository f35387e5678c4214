"""What a project's researchers should do next, most pressing first."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from foveal.annotations.clicks.models import ClickSource, Stimulus, Study
from foveal.annotations.clicks.queries import valid_clicks
from foveal.annotations.ranks.models import GroundTruth, RankKind, Task, TaskImage
from foveal.datasets.models import Dataset, ObjectSet
from foveal.evaluation.models import Run
from foveal.platform.models import Project

SHOWN = 4


class Step(NamedTuple):
    reason: str
    action: str
    url: str


def next_steps(project: Project) -> list[Step]:
    return list(
        islice(chain(_imports(project), _tasks(project), _studies(project), _datasets(project.datasets.all())), SHOWN)
    )


def first_steps(dataset: Dataset) -> list[Step]:
    """For its own page, until it has had a run."""
    return list(_datasets(Dataset.objects.filter(pk=dataset.pk, runs=None)))


def _imports(project: Project) -> Iterator[Step]:
    for each in project.imports.filter(confirmed=False, summary__isnull=False).only("name"):
        yield Step(f"The files for {each.name} have been read.", "Review the import", each.get_absolute_url())


def _tasks(project: Project) -> Iterator[Step]:
    entries = TaskImage.objects.filter(task=OuterRef("pk"), left_out=False)
    tasks = Task.objects.filter(dataset__project=project, ground_truths=None).annotate(
        disputed=Exists(entries.filter(needs_review=True)),
        unanswered=Exists(entries.filter(answered__lt=OuterRef("per_image"), settled_by="")),
    )
    for task in tasks.order_by("-pk"):
        if task.disputed:
            yield Step(f"Annotators disagree in {task}.", "Settle it", task.get_absolute_url())
        elif not task.unanswered:
            yield Step(f"Every image of {task} is ranked.", "Freeze the ground truth", task.get_absolute_url())


def _studies(project: Project) -> Iterator[Step]:
    wanting = Stimulus.objects.filter(study=OuterRef("pk"), settled=False, valid__lt=OuterRef("target_clicks"))
    studies = Study.objects.filter(dataset__project=project).annotate(wants_clicks=Exists(wanting))
    for study in studies.order_by("-pk"):
        if study.state == Study.State.DRAFT:
            yield Step(f"“{study}” is still a draft.", "Preview and open it", study.get_absolute_url())
        elif study.state == Study.State.OPEN and study.wants_clicks:
            yield Step(f"“{study}” needs participants.", "Share its link", study.get_absolute_url())
        elif study.state == Study.State.OPEN:
            yield Step(f"“{study}” has all its clicks.", "Close it", study.get_absolute_url())


def _datasets(datasets: QuerySet[Dataset]) -> Iterator[Step]:
    own = {"dataset": OuterRef("pk")}
    done = set(Run.objects.filter(dataset__in=datasets).values_list("dataset", "kind").distinct())
    annotated = datasets.annotate(
        has_sources=Exists(ClickSource.objects.filter(**own)),
        has_clicks=Exists(valid_clicks().filter(source__dataset=OuterRef("pk"))),
        has_objects=Exists(ObjectSet.objects.filter(**own)),
        has_task=Exists(Task.objects.filter(**own)),
        has_ranks=Exists(GroundTruth.objects.filter(**own, kind=RankKind.CATEGORIES)),
    )
    for dataset in annotated.order_by("-pk"):
        ready = {
            "saliency": (dataset.has_clicks, "has clicks", "Score saliency methods"),
            "roi-rank": (dataset.has_ranks, "has agreed ranks", "Score ROI rankers"),
            "reconstruct": ((dataset.pk, "roi-rank") in done, "has ranked regions", "Reconstruct around them"),
            "segment": (not dataset.has_objects, "has no objects to rank", "Detect them"),
        }
        if not dataset.has_sources:
            yield Step(f"{dataset} has no clicks.", "Create a study", reverse("study-new", args=[dataset.pk]))
        for kind, (is_due, state, action) in ready.items():
            if is_due and (dataset.pk, kind) not in done:
                yield Step(f"{dataset} {state}.", action, reverse("launch", args=[dataset.pk, kind]))
        if dataset.has_objects and not (dataset.has_task or dataset.has_ranks):
            yield Step(f"{dataset} has unranked objects.", "Create a task", reverse("task-new", args=[dataset.pk]))
