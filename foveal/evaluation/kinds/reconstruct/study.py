"""The study's statistics, worked out once when a run ends."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from foveal.evaluation.columns import StoredColumns, by_label, columns_of
from foveal.evaluation.comparisons import compare, defined
from foveal.evaluation.fields import listed
from foveal.evaluation.kinds.reconstruct.measures import FIDELITIES, METRICS
from foveal.evaluation.kinds.reconstruct.methods import PATCH_METHODS
from foveal.evaluation.models import Configuration, Run
from foveal.metrics.standings import losses_to_best, performance_profiles, sample_sd, standings
from foveal.vision.arrays import Array
from foveal.workers.cache import Arrays

ROI_STRATA = {"Under 5%": 0.0, "5% to 20%": 0.05, "20% or more": 0.2}
PAIRED = (*FIDELITIES, "roi_psnr", "bytes")
PROFILED, PROFILE_POINTS = 8, 41


def at_budget(run: Run, configurations: Sequence[Configuration], budget: float) -> dict[str, Configuration]:
    """Each method's configuration at this budget and the first seed."""
    seed = listed(run.parameters["seed"])[0]
    chosen = (each for each in configurations if each.parameters["budget"] == budget)
    return {each.method: each for each in chosen if each.parameters.get("seed", seed) == seed}


def study(run: Run) -> list[dict[str, Any]]:
    """For each budget in the run's order, and each measure of fidelity that has values."""
    configurations, budgets = list(run.configurations.all()), []
    columns = by_label(configurations)
    for budget in listed(run.parameters["budget"]):
        labels = (each.label for each in configurations if each.parameters["budget"] == budget)
        rows = {label: columns(label, METRICS.values()) for label in labels}
        shown = at_budget(run, configurations, budget)
        main = {method: rows[each.label] for method, each in shown.items()}
        seeded = defaultdict(list)
        for each in configurations:
            if each.label in rows and "seed" in each.parameters:
                seeded[each.method].append(rows[each.label])
        analyses = {key: analysis for key in FIDELITIES if (analysis := _analyse(key, main, seeded))}
        for analysis in analyses.values():  # The dashboard opens on this pair, and so need read no result.
            one, other = analysis["leaders"]
            analysis["paired"] = paired_tests(one, other, shown)
        budgets.append(analyses)
    return budgets


def paired_tests(one: str, other: str, by_method: Mapping[str, Configuration]) -> list[dict[str, Any]]:
    columns = StoredColumns(by_method)
    tests = compare({METRICS[key]: [other, one] for key in PAIRED}, columns, columns.bootstrap)
    return [{"metric": key, **test} for key, (test,) in tests.items() if test["images"]]


def _analyse(key: str, main: Mapping[str, Arrays], seeded: Mapping[str, Sequence[Arrays]]) -> dict[str, Any]:
    """On the images where every method has a value."""
    scores = _matrix(key, list(main.values()))
    kept = ~np.isnan(scores).any(axis=1)
    if not kept.any():
        return {}
    columns = dict(zip(main, scores[kept].T, strict=True))
    areas = _matrix("roi_area", list(main.values())[:1])[kept, 0]
    strata = [(low <= areas) & (areas < high) for low, high in pairwise([*ROI_STRATA.values(), np.inf])]
    patched = {method: column for method, column in columns.items() if method in PATCH_METHODS}
    by_selector = defaultdict[str, dict[str, Array]](dict)
    for method, column in patched.items():
        by_selector[PATCH_METHODS[method][0]][method] = column
    overall = _standings(patched)
    ranked = [row["method"] for row in sorted(overall, key=itemgetter("rank"))]
    ranked = ranked or sorted(columns, key=lambda method: -columns[method].mean())
    return {
        "images": int(kept.sum()),
        "leaders": [ranked[0], ranked[:2][-1]],
        "methods": [_distribution(method, column, strata) for method, column in columns.items()],
        "strata": [int(stratum.sum()) for stratum in strata],
        "overall": overall,
        "within": [row for group in by_selector.values() for row in _standings(group)],
        "profiles": _profiles(patched),
        "seeds": [_across_seeds(method, _matrix(key, runs)[kept]) for method, runs in seeded.items() if len(runs) > 1],
    }


def _matrix(key: str, configurations: Sequence[Arrays]) -> Array:
    return np.array([columns_of(METRICS[key], arrays)[0] for arrays in configurations]).T


def _distribution(method: str, values: Array, strata: Sequence[Array]) -> dict[str, Any]:
    quantiles = dict(
        zip(("least", "q1", "median", "q3", "most"), np.percentile(values, [0, 25, 50, 75, 100]).tolist(), strict=True)
    )
    by_area = [float(values[stratum].mean()) if stratum.any() else None for stratum in strata]
    return {"method": method, "strata": by_area} | defined(
        mean=float(values.mean()), sd=float(sample_sd(values, 0)), **quantiles
    )


def _standings(columns: Mapping[str, Array]) -> list[dict[str, Any]]:
    if len(columns) < 2:
        return []
    figures = standings(np.column_stack(list(columns.values())))
    return [
        {"method": method} | defined(**{name: float(values[index]) for name, values in figures.items()})
        for index, method in enumerate(columns)
    ]


def _profiles(columns: Mapping[str, Array]) -> dict[str, Any]:
    """Of the configurations with the best mean ranks."""
    if len(columns) < 2:
        return {}
    scores, methods = np.column_stack(list(columns.values())), list(columns)
    best = np.argsort(standings(scores)["rank"], kind="stable")[:PROFILED]
    tolerances = np.linspace(0, np.quantile(losses_to_best(scores)[:, best], 0.98), PROFILE_POINTS)
    shares = performance_profiles(scores, tolerances)
    curves = [{"method": methods[index], "shares": shares[index].round(4).tolist()} for index in best]
    return {"tolerances": tolerances.tolist(), "curves": curves}


def _across_seeds(method: str, scores: Array) -> dict[str, Any]:
    means, deviations = scores.mean(axis=1), sample_sd(scores, axis=1)
    variation = np.divide(deviations, np.abs(means), out=np.zeros_like(means), where=means != 0)
    figures = defined(mean=float(means.mean()), sd=float(deviations.mean()), cv=float(variation.mean()))
    return {"method": method, "seeds": scores.shape[1]} | figures
