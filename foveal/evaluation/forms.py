"""The launch form. The API and the command line fill in the same one, so all three check alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from foveal.datasets.models import Dataset, Subset
from foveal.datasets.selection import find_subset, having
from foveal.evaluation.declarations import Method
from foveal.evaluation.kind import Files, RunKind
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
        wanted = method.by_default() if callable(method.by_default) else method.by_default
        return wanted and (not method.needs or having(self.dataset.images.all(), method.needs).exists())

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("subset", "limit", *(each.name for each in self.kind.parameters))]

    def method_fields(self) -> list[forms.BoundField]:
        return [self[name] for name, parameter in self.parameters.items() if parameter not in self.kind.parameters]

    def notes(self) -> Sequence[str]:
        return self.kind.launch_notes(self.dataset)

    def takes_lists(self) -> bool:
        return any(parameter.many for parameter in self.parameters.values())

    def launch_arguments(self) -> dict[str, Any]:
        values = cleaned(self)
        files = {name: values[name] for name, each in self.parameters.items() if each.upload and values[name]}
        given = {name: value for name, value in values.items() if value not in (None, "")}
        given |= {name: file.name for name, file in files.items()}
        return {
            "kind": self.kind,
            "dataset": self.dataset,
            "subset": values["subset"],
            "limit": values["limit"],
            "methods": list(dict.fromkeys(values["methods"])),
            "parameters": {name: given.get(name, each.default) for name, each in self.parameters.items()},
            "files": files,
        }


def preset_values(kind: RunKind, name: str | None) -> dict[str, Any]:
    presets = {preset.name: preset for preset in kind.presets}
    if not name:
        return {}
    if name not in presets:
        raise FovealError(f"A {kind.name} run has no preset {name!r}. Presets: {', '.join(presets) or 'none'}.")
    return {"methods": list(presets[name].methods), **presets[name].parameters}


def launch_arguments(
    *,
    kind: RunKind,
    dataset: Dataset,
    subset: str | None = None,
    limit: int | None = None,
    methods: Sequence[str] | None = None,
    parameters: Mapping[str, Any] | None = None,
    files: Files | None = None,
    preset: str | None = None,
) -> dict[str, Any]:
    """Check a request that did not come from the page, and fill in its defaults."""
    blank, parameters, files = LaunchForm(kind, dataset), parameters or {}, files or {}
    if unknown := {*parameters, *files} - set(blank.parameters):
        raise FovealError(f"A {kind.name} run has no parameter {min(unknown)!r}. It has {', '.join(blank.parameters)}.")
    for name in (*parameters, *files):
        if blank.parameters[name].upload != (name in files):
            raise FovealError(f"{name} takes {'a value, not a file' if name in files else 'a file'}.")
    data = {"methods": blank.fields["methods"].initial} | preset_values(kind, preset)
    data |= {name: str(value).lower() if isinstance(value, bool) else value for name, value in parameters.items()}
    data |= {"subset": find_subset(dataset, subset), "limit": limit, "methods": methods or data["methods"]}
    return LaunchForm(kind, dataset, data=data, files=files).launch_arguments()
