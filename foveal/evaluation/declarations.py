"""Parameters, methods and metrics. Forms, the API, the command line and the docs all come from these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from django import forms

from foveal.datasets.models import Dataset
from foveal.evaluation.fields import ChoicesField, NumbersField, listed
from foveal.metrics.statistics import Pool

Function = TypeVar("Function", bound=Callable[..., Any])
Choices = Sequence[tuple[str, str]]
Role = Literal["method", "baseline", "ceiling"]
Value = bool | int | float | str


@dataclass(frozen=True)
class Parameter:
    """Its type is that of its default. `choices` may depend on the dataset."""

    name: str
    default: Value | tuple[Value, ...]
    help: str
    low: float | None = None
    high: float | None = None
    choices: Choices | Callable[[Dataset], Choices] | None = None
    many: bool = False
    """A number or choice that takes a list. The run then has a configuration for each value."""
    upload: bool = False
    """A file that is given with the launch. The parameter's value is the file's name."""

    def field(self, dataset: Dataset) -> forms.Field:
        """A field that may be left empty, which means the default."""
        common: dict[str, Any] = {"initial": self.default, "help_text": self.help, "required": False}
        example = listed(self.default)[0]
        if self.upload:
            return forms.FileField(**common)
        if self.choices is not None:
            choices = self.choices(dataset) if callable(self.choices) else self.choices
            allowed = ", ".join(str(value).replace("%", "%%") for value, _ in choices if value) or "nothing here"
            common["error_messages"] = {"invalid_choice": f"%(value)s is not one of the choices: {allowed}."}
            return (ChoicesField if self.many else forms.ChoiceField)(choices=choices, **common)
        if isinstance(example, bool):
            common |= {"choices": [("true", "Yes"), ("false", "No")], "coerce": lambda text: text == "true"}
            if self.many:
                return ChoicesField(**common)
            common["initial"] = str(example).lower()
            return forms.TypedChoiceField(**common)
        if isinstance(example, str):
            return forms.CharField(max_length=5000, **common)
        number = forms.IntegerField if isinstance(example, int) else forms.FloatField
        limits: dict[str, Any] = {"min_value": self.low, "max_value": self.high}
        return NumbersField(number(**limits), **common) if self.many else number(**limits, **common)


@dataclass(frozen=True)
class Preset:
    """Methods and parameters that fill in the launch form."""

    name: str
    title: str
    methods: tuple[str, ...]
    parameters: Mapping[str, Any]


SEED = Parameter("seed", 0, "Random choices follow from this and each image's pixels.", low=0, high=2**31 - 1)


@dataclass(frozen=True)
class Method:
    name: str
    description: str
    function: Callable[..., Any]
    parameters: tuple[Parameter, ...] = ()
    needs: tuple[str, ...] = ()
    """Traits without which an image's values are undefined."""
    role: Role = "method"
    by_default: bool | Callable[[], bool] = True

    def arguments(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return {parameter.name: parameters[parameter.name] for parameter in self.parameters}


class Methods(dict[str, Method]):
    def declare(
        self, name: str, description: str, *parameters: Parameter, **options: Any
    ) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self[name] = Method(name, description, function, parameters, **options)
            return function

        return register

    def joined(self, others: Iterable[Method]) -> "Methods":
        """With those of `others` whose names are free. Baselines come after methods, and the ceiling last."""
        every = [*self.values(), *(each for each in others if each.name not in self)]
        return Methods({each.name: each for each in sorted(every, key=lambda each: get_args(Role).index(each.role))})


@dataclass(frozen=True)
class Metric:
    """Pooled over images as a mean or, given `counts`, as `pool` of those values' sums."""

    key: str
    title: str
    explanation: str
    better: Literal["higher", "lower", ""] = "higher"
    counts: tuple[str, ...] = ()
    pool: Pool = np.divide
    style: str = ".2f"
    curve: str = ""
    """The key of a packed curve among the values. `pool` then takes the sums of its points, and of the images."""
    function: Callable[..., float] | None = None
    """One image's value, unless the kind of run works it out along with others."""
    worst: float = nan
    """With a `function`, the value of an image that an upload leaves out."""


class Metrics(dict[str, Metric]):
    def __init__(self, *metrics: Metric) -> None:
        super().__init__({metric.key: metric for metric in metrics})

    def declare(
        self, key: str, title: str, explanation: str, *, worst: float, **options: Any
    ) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self[key] = Metric(key, title, explanation, function=function, worst=worst, **options)
            return function

        return register

    def measure(self, *arguments: Any) -> dict[str, float]:
        return {key: metric.function(*arguments) for key, metric in self.items() if metric.function}

    def worst(self) -> dict[str, float]:
        return {key: metric.worst for key, metric in self.items() if metric.function}
