"""The launch form. The API and the command line fill in the same one, so all three check alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from foveal.datasets.models import Dataset, Subset
from foveal.datasets.selection import find_subset, having
from foveal.evaluation.declarations import Method
from foveal.evaluation.kind import RunKind
from foveal.platform.errors import FovealError
from foveal.platform.forms import cleaned


class LaunchForm(forms.Form):
    subset = forms.ModelChoiceField(Subset.objects.none(), required=False, empty_label="All images")
    limit = forms.IntegerField(
        required=False, min_value=1, max_value=10**9, help_text="Take only the first so many images."
    )
    methods = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    def __init__(self, kind: RunKind, dataset: Dataset, **options: Any) -> None:
        super().__init__(**options)
        self.kind, self.dataset = kind, dataset
        subset: Any = self.fields["subset"]
        subset.queryset = dataset.subsets.all()
        methods: Any = self.fields["methods"]
        methods.choices = [(method.name, f"{method.name}: {method.description}") for method in kind.methods.values()]
        methods.initial = [method.name for method in kind.methods.values() if self._suits(method)]
        methods.error_messages["invalid_choice"] = (
            f"There is no method %(value)s. Choose from {', '.join(kind.methods)}."
        )
        self.parameters = kind.all_parameters()
        self.fields |= {name: parameter.field(dataset) for name, parameter in self.parameters.items()}

    def _suits(self, method: Method) -> bool:
        return method.by_default and (not method.needs or having(self.dataset.images.all(), method.needs).exists())

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("methods", "subset", "limit", *(each.name for each in self.kind.parameters))]

    def method_fields(self) -> list[forms.BoundField]:
        return [self[name] for name, parameter in self.parameters.items() if parameter not in self.kind.parameters]

    def launch_arguments(self) -> dict[str, Any]:
        values = cleaned(self)
        parameters = {
            name: each.default if values[name] in (None, "") else values[name] for name, each in self.parameters.items()
        }
        chosen = {
            "subset": values["subset"],
            "limit": values["limit"],
            "methods": list(dict.fromkeys(values["methods"])),
        }
        return {"kind": self.kind, "dataset": self.dataset, "parameters": parameters, **chosen}


def launch_arguments(
    *,
    kind: RunKind,
    dataset: Dataset,
    subset: str | None = None,
    limit: int | None = None,
    methods: Sequence[str] | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Check a request that did not come from the page, and fill in its defaults."""
    blank = LaunchForm(kind, dataset)
    if unknown := set(parameters or {}) - set(blank.parameters):
        raise FovealError(f"A {kind.name} run has no parameter {min(unknown)!r}. It has {', '.join(blank.parameters)}.")
    data = {
        name: str(value).lower() if isinstance(value, bool) else value for name, value in (parameters or {}).items()
    }
    data |= {
        "subset": find_subset(dataset, subset),
        "limit": limit,
        "methods": methods or blank.fields["methods"].initial,
    }
    return LaunchForm(kind, dataset, data=data).launch_arguments()
