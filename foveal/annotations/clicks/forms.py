from collections.abc import Iterator
from typing import Any

from django import forms

from foveal.annotations.clicks.models import ClickSource, Device, Study
from foveal.annotations.clicks.studies import CLEANING_RULES, LOCKED_ONCE_BEGUN, SETTING_NAMES, SETTINGS, has_begun

SECTIONS = SETTINGS | {"Recruitment": (*SETTINGS["Recruitment"], "simulated"), "Cleaning": CLEANING_RULES}


class StudyForm(forms.ModelForm):  # type: ignore[type-arg]
    devices = forms.MultipleChoiceField(
        label="Allowed devices", choices=Device.choices, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Study
        fields = SETTING_NAMES
        widgets = {name: forms.Textarea({"rows": 4}) for name in ("instructions", "consent")}

    def __init__(self, study: Study, **options: Any) -> None:
        super().__init__(instance=study, **options)
        self.fields |= forms.fields_for_model(ClickSource, CLEANING_RULES)
        if study.pk:
            self.initial = {**self.initial, **{name: getattr(study.source, name) for name in CLEANING_RULES}}
        else:
            self.fields["simulated"] = forms.BooleanField(
                label="A script will make the clicks",
                required=False,
                help_text="They are then marked as simulated wherever they appear.",
            )
        fields: Any = self.fields
        fields["subset"].queryset, fields["subset"].empty_label = study.dataset.subsets.all(), "All of the dataset"
        fields["separators"].queryset = study.dataset.project.datasets.exclude(pk=study.dataset_id)
        fields["separators"].empty_label = "Built in"
        self.is_locked = has_begun(study)
        for name in LOCKED_ONCE_BEGUN if self.is_locked else ():
            fields[name].disabled = True

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for title, names in SECTIONS.items():
            yield title, [self[name] for name in names if name in self.fields]

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if not self.fields[name].disabled}
