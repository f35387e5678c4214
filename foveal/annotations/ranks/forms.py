"""The forms of a task. The API and the command line fill in the same ones, so all three check alike."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Q

from foveal.annotations.ranks.guidelines import GUIDELINES
from foveal.annotations.ranks.models import RankKind, Task
from foveal.annotations.ranks.sheets import RANKS
from foveal.datasets.models import Dataset, ObjectSet, Subset
from foveal.datasets.selection import find_named, find_subset
from foveal.platform.errors import FovealError
from foveal.platform.forms import cleaned
from foveal.platform.models import User


class TaskForm(forms.Form):
    """What can still change once a task has begun."""

    name = forms.CharField(max_length=100)
    per_image = forms.IntegerField(label="Annotators per image", min_value=1, max_value=100)
    annotators = forms.ModelMultipleChoiceField(
        User.objects.none(),
        to_field_name="username",
        widget=forms.CheckboxSelectMultiple,
        help_text="An owner invites more people on the project's Members page.",
        error_messages={"invalid_choice": "%(value)s is not a member of the project."},
    )
    outline_rule = forms.ChoiceField(label="Where several outline an object, keep a pixel if", choices=Task.OutlineRule)
    guideline = forms.CharField(max_length=5000, widget=forms.Textarea({"rows": 3}))

    def __init__(self, task: Task, initial: Mapping[str, Any] | None = None, **options: Any) -> None:
        self.task = task
        current = {name: getattr(task, name) for name in ("name", "per_image", "outline_rule", "guideline")}
        current["annotators"] = [each.username for each in task.annotators.all()] if task.pk else []
        current |= {f"rank_{rank}": text for rank, text in enumerate(task.rank_descriptions)}
        super().__init__(initial=current | dict(initial or {}), **options)
        people = Q(memberships__project=task.dataset.project_id) | Q(username__in=current["annotators"])
        annotators: Any = self.fields["annotators"]
        annotators.queryset = User.objects.filter(people).distinct().order_by("username")
        if not task.asks_for_order:
            labels = {f"rank_{rank}": f"Rank {rank}" if rank else "0 (ignore)" for rank in reversed(RANKS)}
            self.fields |= {name: forms.CharField(label=label, max_length=300) for name, label in labels.items()}

    def arguments(self) -> dict[str, Any]:
        values = dict(cleaned(self))
        ranks = [] if self.task.asks_for_order else [values.pop(f"rank_{rank}") for rank in RANKS]
        return values | {"rank_descriptions": ranks}


class NewTaskForm(TaskForm):
    subset = forms.ModelChoiceField(Subset.objects.none(), label="Images", required=False, empty_label="All images")
    object_set = forms.ModelChoiceField(
        ObjectSet.objects.none(), label="Objects", required=False, empty_label="None: annotators draw them"
    )
    can_edit_objects = forms.BooleanField(label="Annotators may add, relabel and delete objects", required=False)

    field_order = ["name", "per_image", "subset", "object_set", "annotators", "can_edit_objects"]

    def __init__(
        self, dataset: Dataset, template: str, initial: Mapping[str, Any] | None = None, **options: Any
    ) -> None:
        if template not in GUIDELINES:
            raise FovealError(f"There is no template {template!r}. Choose from {', '.join(GUIDELINES)}.")
        title, kind, text, ranks = GUIDELINES[template]
        draft = Task(dataset=dataset, name=title, kind=RankKind(kind), guideline=text, rank_descriptions=list(ranks))
        defaults = {"object_set": dataset.object_sets.values_list("pk", flat=True).first(), "can_edit_objects": True}
        super().__init__(draft, defaults | dict(initial or {}), **options)
        choices: Any = self.fields
        choices["subset"].queryset, choices["object_set"].queryset = dataset.subsets.all(), dataset.object_sets.all()

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"dataset": self.task.dataset, "kind": self.task.kind}


class FreezeForm(forms.Form):
    name = forms.CharField(label="Name of this version", max_length=200)
    incomplete = forms.BooleanField(label="Also take images that have only some of their answers", required=False)


def new_task_arguments(
    *, dataset: Dataset, template: str = "generic", subset: str | None = None, objects: str | None = None, **given: Any
) -> dict[str, Any]:
    """Check a request that did not come from the page, and fill in its defaults."""
    data = {**NewTaskForm(dataset, template).initial, **_as_fields(given), "subset": find_subset(dataset, subset)}
    if objects is not None:
        data["object_set"] = find_named(dataset.object_sets.all(), objects, dataset) if objects else None
    return NewTaskForm(dataset, template, data=data).arguments()


def changed_task_arguments(task: Task, **given: Any) -> dict[str, Any]:
    switch = {"is_open": given.pop("is_open")} if "is_open" in given else {}
    return TaskForm(task, data={**TaskForm(task).initial, **_as_fields(given)}).arguments() | switch


def _as_fields(given: Mapping[str, Any]) -> dict[str, Any]:
    ranks = {f"rank_{rank}": text for rank, text in enumerate(given.get("rank_descriptions", ()))}
    return {name: value for name, value in given.items() if value is not None} | ranks
