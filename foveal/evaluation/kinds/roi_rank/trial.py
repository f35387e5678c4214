"""A finished run seen with other weights, thresholds or ground truth. Nothing stored changes."""

from collections.abc import Collection
from copy import copy, deepcopy
from functools import cached_property
from typing import Any

from django import forms

from foveal.evaluation.kind import Query, RunKind
from foveal.evaluation.kinds.roi_rank.agreement import Agreement
from foveal.evaluation.kinds.roi_rank.ground_truth import find_truth, pin_truth, true_ranks, truth_choices
from foveal.evaluation.kinds.roi_rank.measures import weighted_metrics
from foveal.evaluation.kinds.roi_rank.methods import CEILING, Detail
from foveal.evaluation.kinds.roi_rank.ranking import Ranker, check_thresholds
from foveal.evaluation.kinds.roi_rank.sheet import Sheet, Truth, sheet_of
from foveal.evaluation.models import Configuration, Run
from foveal.evaluation.score_command import parse_weights
from foveal.evaluation.summaries import summarise_rows
from foveal.metrics.ranks import WEIGHTS
from foveal.platform.forms import cleaned


class TrialForm(forms.Form):
    """What the query leaves out is as in the run."""

    ground_truth = forms.ChoiceField(required=False)
    weights = forms.CharField(label="Weights of ranks 1 to 4", required=False, max_length=100)
    f_beta = forms.FloatField(label="β of the F score", required=False, help_text="Above 1, recall counts for more.")

    def __init__(self, run: Run, kind: RunKind, query: Query) -> None:
        names = {name for each in run.configurations.all() for name in each.parameters if _shapes_ranks(name)}
        parameters = {name: each for name, each in kind.all_parameters().items() if name in names}
        own = run.pinned.get("ranks", {}).get("name", "")
        self.stored = {"ground_truth": own, "weights": "1, 2, 3, 4", "f_beta": 1}
        self.stored |= {name: run.parameters[name] for name in parameters}
        super().__init__({name: query.get(name, value) for name, value in self.stored.items()})
        self.fields |= {name: parameter.field(run.dataset) for name, parameter in parameters.items()}
        if "beta" in self.fields:
            self.fields["beta"].label = "β of clip"
        choice: Any = self.fields["ground_truth"]
        choice.choices = list({own: own or "None", **dict(truth_choices(run.dataset))}.items())

    def changes(self) -> dict[str, Any]:
        """An emptied field of thresholds goes back to the automatic ones, and any other to the run's value."""
        return {
            name: value
            for name, value in cleaned(self).items()
            if value != self.stored[name] and (value not in (None, "") or name.endswith("_thresholds"))
        }


def _shapes_ranks(parameter: str) -> bool:
    return parameter == "beta" or parameter.endswith("thresholds")


class Trial:
    def __init__(self, run: Run, kind: RunKind, changes: dict[str, Any]) -> None:
        self.stored = run
        self.configurations = list(run.configurations.all())
        self.f_beta = changes.get("f_beta", 1)
        self.weights = parse_weights(changes.get("weights", "1 2 3 4"), self.f_beta)
        self.overrides = {name: value for name, value in changes.items() if name not in ("weights", "f_beta")}
        self.differs = bool(self.overrides) or (tuple(self.weights), self.f_beta) != (WEIGHTS, 1)
        self.truth = find_truth(run.dataset, changes["ground_truth"]) if "ground_truth" in changes else None
        self.has_truth = bool(self.truth or "ranks" in run.pinned)
        check_thresholds(run.parameters | self.overrides, has_truth=self.has_truth)
        self.kind = copy(kind)
        self.kind.metrics = weighted_metrics(self.weights, self.f_beta)
        # Paired tests are the slow part of a summary, and the page shows only the first metric's.
        self.kind.leaderboard = kind.leaderboard[:1]

    @cached_property
    def sheet(self) -> Sheet:
        return sheet_of(self.stored)

    def narrowed(self, image_ids: Collection[int]) -> "Trial":
        """The same on at least these images. It reads only them, unless their ranks may follow from the others'."""
        if self.overrides or "sheet" in vars(self):
            return self
        part = copy(self)
        part.sheet = Sheet(self.stored.pk, image_ids)
        return part

    @cached_property
    def truths(self) -> list[Truth]:
        if self.truth is None:
            return self.sheet.truths
        by_image = true_ranks(self.truth.entries.all())
        return [by_image.get(image.pk, {}) for image in self.sheet.images]

    def ranker(self, configuration: Configuration, **parameters: Any) -> Ranker:
        return Ranker(self.sheet, configuration, configuration.parameters | self.overrides | parameters, self.truths)

    def details(self, configuration: Configuration) -> list[Detail]:
        is_affected = self.overrides.keys() & configuration.parameters.keys()
        return self.ranker(configuration).ranked() if is_affected else self.sheet.details(configuration)

    @cached_property
    def agreements(self) -> dict[str, Agreement]:
        return {each.label: Agreement(each, self.details(each), self.truths) for each in self.configurations}

    @cached_property
    def run(self) -> Run:
        """The run as it would have been. It is never saved."""
        if not self.differs:
            return self.stored
        run = copy(self.stored)
        run.parameters, run.pinned = run.parameters | self.overrides, deepcopy(run.pinned)
        if self.truth:
            pin_truth(run, self.truth)
        rows = {label: agreement.counts() for label, agreement in self.agreements.items()}
        ceilings = [each.label for each in self.configurations if each.method == CEILING]
        run.summary = summarise_rows(self.kind, self.sheet.images, rows, ceilings)
        return run


def trial_of(run: Run, kind: RunKind, query: Query) -> Trial:
    return Trial(run, kind, TrialForm(run, kind, query).changes())
