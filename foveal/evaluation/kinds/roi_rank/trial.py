"""A finished run seen with other weights, thresholds or ground truth. Nothing stored changes."""

from collections.abc import Collection, Iterator, Sequence
from copy import copy, deepcopy
from functools import cached_property
from typing import Any

from django import forms

from foveal.evaluation.columns import IMAGES
from foveal.evaluation.declarations import Metric
from foveal.evaluation.kind import Query, RunKind
from foveal.evaluation.kinds.roi_rank.agreement import Agreement
from foveal.evaluation.kinds.roi_rank.ground_truth import find_truth, pin_truth, truth_choices
from foveal.evaluation.kinds.roi_rank.measures import COUNTS, weighted_metrics
from foveal.evaluation.kinds.roi_rank.ranking import Ranker, check_thresholds
from foveal.evaluation.kinds.roi_rank.recent import recent_agreements
from foveal.evaluation.kinds.roi_rank.rows import Row, stored_rows
from foveal.evaluation.kinds.roi_rank.sheet import Sheet, Truths
from foveal.evaluation.models import Configuration, Run
from foveal.evaluation.summaries import summarise_columns
from foveal.evaluation.weights import parse_weights
from foveal.metrics.ranks import WEIGHTS
from foveal.platform.forms import cleaned
from foveal.workers.cache import Arrays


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
        self.stored, self.sheet = run, Sheet(run)
        self.configurations = list(run.configurations.all())
        self._rankers, self._recent = dict[str, Ranker](), recent_agreements(run, len(self.configurations))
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
    def truths(self) -> Truths:
        return self.sheet.truths(self.truth)

    def ranker(self, configuration: Configuration, **parameters: Any) -> Ranker:
        return Ranker(self.sheet, configuration, configuration.parameters | self.overrides | parameters, self.truths)

    def changed_ranker(self, configuration: Configuration) -> Ranker | None:
        """None if its ranks are the stored ones."""
        if configuration.label not in self._rankers and self.overrides.keys() & configuration.parameters.keys():
            self._rankers[configuration.label] = self.ranker(configuration)
        return self._rankers.get(configuration.label)

    def agreement(self, configuration: Configuration) -> Agreement:
        def work_out() -> Agreement:
            ranker = self.changed_ranker(configuration)
            ranking = ranker.ranking() if ranker else self.sheet.scored(configuration).ranking
            return Agreement(configuration, ranking, self.truths)

        own = [item for item in sorted(self.overrides.items()) if item[0] in configuration.parameters]
        return self._recent.get((configuration.pk, self.truth and self.truth.pk, *own), work_out)

    @property
    def agreements(self) -> dict[str, Agreement]:
        return {each.label: self.agreement(each) for each in self.configurations}

    def rows(self, configurations: Sequence[Configuration], image_ids: Sequence[int] | None = None) -> Iterator[Row]:
        """Of all images, unless some are given."""
        image_ids = self.sheet.image_ids.tolist() if image_ids is None else image_ids
        for row in stored_rows(self.stored, image_ids, configurations, self.truth):
            for each in configurations:
                if each.label in row.details and (ranker := self.changed_ranker(each)):
                    row.details[each.label] = ranker.ranked(row, row.details[each.label])
            yield row

    @cached_property
    def run(self) -> Run:
        """The run as it would have been. It is never saved."""
        if not self.differs:
            return self.stored
        run = copy(self.stored)
        run.parameters, run.pinned = run.parameters | self.overrides, deepcopy(run.pinned)
        if self.truth:
            pin_truth(run, self.truth)
        agreements, weighting = self.agreements, (*self.weights, self.f_beta)
        known = {label: row for label, each in agreements.items() if (row := each.estimates.get(weighting))}
        run.summary = summarise_columns(self.kind, self.configurations, self._columns, self.sheet.groups, known)
        for label, each in agreements.items():
            each.estimates = {weighting: run.summary["estimates"][label]}
        return run

    def _columns(self, label: str, metrics: Collection[Metric]) -> Arrays:
        return dict(zip(COUNTS, self.agreements[label].columns, strict=True)) | {IMAGES: self.sheet.image_ids}


def trial_of(run: Run, kind: RunKind, query: Query) -> Trial:
    return Trial(run, kind, TrialForm(run, kind, query).changes())
