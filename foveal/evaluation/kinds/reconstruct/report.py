"""A finished run as the dashboard's controls have it: one measure, one budget, two methods and a link."""

from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django import forms

from foveal.evaluation.fields import listed
from foveal.evaluation.kind import Query
from foveal.evaluation.kinds.reconstruct.measures import FIDELITIES, METRICS
from foveal.evaluation.kinds.reconstruct.study import at_budget, paired_tests
from foveal.evaluation.models import Run


class Controls(forms.Form):
    by = forms.ChoiceField(label="Measure")
    budget = forms.TypedChoiceField(coerce=float)
    one = forms.ChoiceField(label="Compare")
    other = forms.ChoiceField(label="With")
    rate = forms.FloatField(label="Link rate, kbit/s", min_value=0.001, max_value=1e9)
    delay = forms.FloatField(label="One-way delay, ms", min_value=0, max_value=1e9)


class Report:
    """A control that is absent from the query, or wrong, takes its default."""

    def __init__(self, run: Run, query: Query) -> None:
        self.run, self.configurations = run, list(run.configurations.all())
        self.budgets = listed(run.parameters["budget"])
        measures = [key for key in FIDELITIES if all(key in each for each in run.summary["study"])]
        methods = list(dict.fromkeys(each.method for each in self.configurations))
        self.form = form = Controls()
        options: dict[str, list[tuple[Any, str]]] = {
            "by": [(key, METRICS[key].title) for key in measures],
            "budget": [(budget, f"{100 * budget:g}%") for budget in self.budgets],
            **{name: [(method, method) for method in methods] for name in ("one", "other")},
        }
        for name, choices in options.items():
            form.fields[name].choices = choices  # type: ignore[attr-defined]
        self.metric = METRICS[self._choose(query, "by", measures[0])]
        self.budget = self._choose(query, "budget", self.budgets[0])
        self.rate, self.delay = self._choose(query, "rate", 64), self._choose(query, "delay", 270)
        self.analysis = run.summary["study"][self.budgets.index(self.budget)][self.metric.key]
        self.shown = at_budget(run, self.configurations, self.budget)
        best, second = self.analysis["leaders"]
        self.one, self.other = self._choose(query, "one", best), self._choose(query, "other", second)

    def _choose(self, query: Query, name: str, default: Any) -> Any:
        try:
            value = self.form.fields[name].clean(query.get(name))
        except forms.ValidationError:
            value = default
        self.form.initial[name] = value
        return value

    @cached_property
    def means(self) -> dict[str, dict[str, Any]]:
        """By method and metric, at the chosen budget."""
        return self.means_at(self.budget)

    def means_at(self, budget: float) -> dict[str, dict[str, Any]]:
        estimates = self.run.summary["estimates"]
        return {
            method: {key: estimate["value"] for key, estimate in estimates[each.label].items()}
            for method, each in at_budget(self.run, self.configurations, budget).items()
        }

    def paired(self) -> list[dict[str, Any]]:
        if [self.one, self.other] == self.analysis["leaders"]:
            return list(self.analysis["paired"])
        return paired_tests(self.one, self.other, self.shown)

    def link_seconds(self, method: str) -> float:
        return float(self.delay + 8 * self.means[method]["bytes"] / self.rate) / 1000

    def images_of(self, method: str) -> str:
        """A link to the method's images, worst first."""
        query = {
            "method": self.shown[method].label,
            "metric": self.metric.key,
            "by": self.metric.key,
            "budget": self.budget,
        }
        return f"?{urlencode(query)}#images"
