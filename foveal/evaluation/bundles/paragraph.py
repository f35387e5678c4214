"""A run in words, for a paper's methods section."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from foveal.evaluation.bundles.credits import credits_for
from foveal.evaluation.bundles.layout import object_pins
from foveal.evaluation.declarations import Metric
from foveal.evaluation.fields import listed
from foveal.evaluation.kind import RunKind
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.models import Run
from foveal.metrics.statistics import MAX_BLOCKS


def methods_text(run: Run) -> str:
    metrics = [f"{metric.title}. {metric.explanation}" for metric in _main_metrics(run, find_kind(run.kind))]
    lists = {"Metrics": metrics, "Credits": credits(run)}
    sections = ("\n- ".join([title, *lines]) for title, lines in lists.items() if lines)
    return "\n\n".join([paragraph(run), *sections]) + "\n"


def paragraph(run: Run) -> str:
    kind = find_kind(run.kind)
    parts = _scope(run, kind), _truth(run), _methods(run, kind), _measures(run, kind), _software(run)
    return " ".join(sentence for part in parts for sentence in part)


def credits(run: Run) -> list[str]:
    configurations = list(run.configurations.all())
    used = {
        run.kind,
        *(each.method for each in configurations),
        *(f"cue:{each.method.partition('+')[2]}" for each in configurations),
        *(each.parameters[name] for each in configurations for name in ("map", "decoder") if name in each.parameters),
        *(metric.key for metric in _measured(run, find_kind(run.kind))),
    }
    data = [f"Data: {run.dataset.description}"] if run.dataset.description else []
    return [*data, *credits_for(used)]


def _scope(run: Run, kind: RunKind) -> Iterator[str]:
    scored, subset = run.summary["images"], f" (subset “{run.subset.name}”)" if run.subset else ""
    yield (
        f"We used Foveal's {kind.name} run on {_count(scored, 'image')} of the dataset “{run.dataset}”{subset}, "
        f"in {_count(run.summary['groups'], 'independent group')}."
    )
    if failed := run.entries.count() - scored:
        yield f"{_count(failed, 'further image')} failed, and {pluralize(failed, 'is,are')} left out."


def _truth(run: Run) -> Iterator[str]:
    if run.simulated:
        yield "The ground truth is simulated, in whole or in part, so the results say nothing about people."
    if (clicks := run.pinned.get("clicks", {})).get("valid"):
        simulated = f", {clicks['simulated']:,} of them simulated" if clicks["simulated"] else ""
        yield f"The images had {_count(clicks['valid'], 'valid click')}{simulated}."
        if left_out := clicks["left_out"]:
            yield f"Cleaning left out {_all(f'{count:,} ({why})' for why, count in left_out.items())}."
        yield f"Click densities use a Gaussian with σ = {100 * run.pinned['sigma']:g}% of the image's longer side."
    for key, noun in (("ranks", "category ranks"), ("order", "object order")):
        if key in run.pinned:
            yield f"The true {noun} came from the ground truth “{run.pinned[key]['name']}”."
    if sets := {f"version {pin['version']} of “{pin['name']}”" for pin in object_pins(run.pinned).values()}:
        yield f"Objects came from {_all(sorted(sets))}."


def _methods(run: Run, kind: RunKind) -> Iterator[str]:
    configurations, by_role = list(run.configurations.all()), dict[str, list[str]]()
    for each in configurations:
        name = each.label if each.method == "uploaded" else each.method
        by_role.setdefault(kind.role_of(each.method), []).append(name)
    for role, repeated in by_role.items():
        names = list(dict.fromkeys(repeated))
        yield f"The {role}{pluralize(len(names), ' was,s were')} {_all(names)}."
    used = {name for each in configurations for name in each.parameters}
    settings = [
        f"{name} = {'/'.join(map(_plain, listed(run.parameters[name])))}"
        for name in kind.all_parameters()
        if name in used and run.parameters.get(name, "") != "" and not name.endswith("_model")
    ]
    if settings:
        yield f"The settings were {_all(settings)}."
    if "fold_of" in (learned := run.pinned.get("learned", {})):
        yield f"The learned map was cross-validated in {len(learned['readouts'])} folds of whole groups."
    elif learned:
        yield f"The learned map was fitted in {learned['origin']}."


def _measures(run: Run, kind: RunKind) -> Iterator[str]:
    if main := _main_metrics(run, kind):
        yield f"We report {_all(metric.title for metric in main)}."
    if main and run.summary["groups"] > 1:
        yield "Intervals are 95% percentile bootstrap intervals over whole groups of images."
        yield "Images are in one group if they share a scene, a group of scenes or their pixels."
        if run.summary["groups"] > MAX_BLOCKS:
            yield f"The groups were first dealt at random into {MAX_BLOCKS:,} blocks, which then took their place."
        if any(run.summary.get("comparisons", {}).values()):
            yield "Methods were compared with the best by paired tests over those groups, with Holm's correction."


def _software(run: Run) -> Iterator[str]:
    versions = dict(sorted(run.versions.items()))
    models = {name: versions.pop(name) for name in list(versions) if name.endswith("_model")}
    if models:
        described = (f"{model} ({name.removesuffix('_model')})" for name, model in models.items())
        yield f"The pretrained {pluralize(len(models), 'model was,models were')} {_all(described)}."
    yield f"The software was {_all(f'{name} {version}' for name, version in versions.items())}."


def _measured(run: Run, kind: RunKind) -> list[Metric]:
    rows = run.summary["estimates"].values()
    return [metric for key, metric in kind.metrics.items() if any(row.get(key, {}).get("images") for row in rows)]


def _main_metrics(run: Run, kind: RunKind) -> list[Metric]:
    measured = {metric.key: metric for metric in _measured(run, kind)}
    return [measured[key] for key in kind.leaderboard_of(run) if key in measured]


def _plain(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"


def _all(items: Iterable[str]) -> str:
    return get_text_list(list(items), "and")
