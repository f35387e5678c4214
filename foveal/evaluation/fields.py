"""Form fields for parameters that take a list of values."""

from typing import Any

from django import forms

MAX_CONFIGURATIONS = 200


def listed(value: Any) -> list[Any]:
    """The values of a parameter, whether it has one or several."""
    return list(value) if isinstance(value, list | tuple) else [value]


def _parts(value: Any) -> list[str]:
    texts = (str(each).lower() if isinstance(each, bool) else str(each) for each in listed(value) if each is not None)
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def _one_or_several(values: list[Any]) -> Any:
    distinct = list(dict.fromkeys(values))
    return distinct if len(distinct) > 1 else next(iter(distinct), None)


class NumbersField(forms.Field):
    """Numbers with commas between them, each checked by `one`."""

    def __init__(self, one: forms.Field, **options: Any) -> None:
        super().__init__(**options)
        self.one = one

    def prepare_value(self, value: Any) -> str:
        return ", ".join(_parts(value))

    def to_python(self, value: Any) -> Any:
        if len(parts := _parts(value)) > MAX_CONFIGURATIONS:
            raise forms.ValidationError(f"Give at most {MAX_CONFIGURATIONS} values.")
        return _one_or_several([self.one.clean(part) for part in parts])


class ChoicesField(forms.TypedMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple(attrs={"class": "inline"})

    def prepare_value(self, value: Any) -> list[str]:
        return _parts(value)

    def clean(self, value: Any) -> Any:
        return _one_or_several(super().clean(_parts(value)))
