"""The dashboard's charts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from foveal.evaluation.kinds.roi_rank.agreement import Agreement
from foveal.evaluation.kinds.roi_rank.trial import Trial
from foveal.evaluation.models import Configuration
from foveal.metrics.ranks import RANKS, Counts
from foveal.platform.charts import Chart, axis, chart_text

Link = Callable[..., str]
"""Makes the dashboard's address, with these parts of its query changed."""

BETAS = np.linspace(0, 0.2, 11).round(2).tolist()


def rank_chart(trial: Trial, link: Link) -> Chart:
    name = f"F{trial.f_beta:g}"
    traces = [
        {
            "type": "bar",
            "name": chart_text(label),
            "x": [f"Rank {rank}" for rank in RANKS],
            "y": [row[f"f1_rank_{rank}"]["value"] for rank in RANKS],
            "customdata": [link(method=label, true=rank, predicted=None) + "#images" for rank in RANKS],
        }
        for label, row in trial.run.summary["estimates"].items()
        if row["pairs"]["value"]
    ]
    layout = {
        "yaxis": axis(name, range=[0, 1], hoverformat=".3f"),
        "showlegend": True,
        "legend": {"orientation": "v", "x": 1, "yanchor": "top"},
        "height": 290,
    }
    caption = "Each rank against the rest. Higher is better. A rank that neither side uses scores 0."
    return Chart(f"{name} per rank", caption, traces, layout, trial.run.simulated)


def transition_chart(trial: Trial, agreement: Agreement, link: Link) -> Chart:
    label, counts = agreement.configuration.label, agreement.tables.sum(0)[1:, 1:]
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    trace = {
        "type": "heatmap",
        "x": RANKS,
        "y": RANKS,
        "z": shares.tolist(),
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [[0, "#eef4fa"], [1, "#08306b"]],
        "showscale": False,
        "text": [
            [f"<b>{counts[row, column]:,}</b><br>{shares[row, column]:.0%}" for column in range(4)] for row in range(4)
        ],
        "texttemplate": "%{text}",
        "hovertemplate": "True %{y}, predicted %{x}: open the images<extra></extra>",
        "customdata": [[link(method=label, true=true, predicted=rank) + "#images" for rank in RANKS] for true in RANKS],
    }
    layout = {
        "xaxis": axis("Predicted rank", dtick=1, showgrid=False),
        "yaxis": axis("True rank", dtick=1, autorange="reversed", showgrid=False),
    }
    return Chart(label, "Pairs, and their share of the row.", [trace], layout, trial.run.simulated)


def threshold_chart(trial: Trial, configuration: Configuration, link: Link) -> Chart | None:
    """Each threshold is moved between its neighbours, while the other two stay."""
    ranker = trial.changed_ranker(configuration) or trial.ranker(configuration)
    if not len(ranker.scores) or not len(ranker.pairs.true):
        return None
    held, traces = np.median(ranker.thresholds[ranker.stored.has_scores], axis=0), []
    for index in range(3):
        triples = np.tile(held, (len(ranker.grid) + 1, 1))
        triples[:, index] = np.sort([*ranker.grid, held[index]])
        triples = triples[(np.diff(triples) >= 0).all(1)]
        texts = (", ".join(map(str, triple)) for triple in triples.tolist())
        scores = ranker.pairs.counts(triples).macro(trial.weights, trial.f_beta).f1
        links = [link(**{f"{configuration.method}_thresholds": text}) + "#sweeps" for text in texts]
        sizes = np.where(triples[:, index] == held[index], 12, 5).tolist()
        traces.append(_line(f"Rank {index + 2}", triples[:, index].tolist(), scores.tolist(), links, sizes))
    title = trial.kind.metrics["macro_f1"].title
    caption = (
        "The score at which each rank begins. Large dots are the present thresholds, or their medians. "
        "Choose a point to try it, but report fitted thresholds: one picked here has seen the answers."
    )
    layout = {"xaxis": axis("Threshold"), "yaxis": axis(title, hoverformat=".3f"), "height": 320}
    return Chart(
        f"{title} as the thresholds of {configuration.label} vary", caption, traces, layout, trial.run.simulated
    )


def beta_chart(trial: Trial, configuration: Configuration, link: Link) -> Chart | None:
    if configuration.method != "clip" or not len((present := trial.ranker(configuration)).pairs.true):
        return None
    betas = sorted({*BETAS, present.parameters["beta"]})
    rankings = (trial.ranker(configuration, beta=beta).ranking() for beta in betas)
    counts = [Counts.of(trial.truths.agreed.transitions(each.ranks).sum(0)) for each in rankings]
    links = [link(beta=beta) + "#sweeps" for beta in betas]
    sizes = [12 if beta == present.parameters["beta"] else 5 for beta in betas]
    traces = [
        _line(name, betas, [float(score(each, trial.weights, trial.f_beta).f1) for each in counts], links, sizes)
        for name, score in (("Macro", Counts.macro), ("Micro", Counts.micro))
    ]
    name = f"F{trial.f_beta:g}"
    layout = {"xaxis": axis("β"), "yaxis": axis(name, hoverformat=".3f"), "height": 320}
    caption = "β is the bonus for small regions. Thresholds follow it, unless they are published or your own."
    return Chart(f"{name} as β of {configuration.label} varies", caption, traces, layout, trial.run.simulated)


def _line(name: str, x: list[float], y: list[float], links: list[str], sizes: list[int]) -> dict[str, Any]:
    marker = {"size": sizes, "opacity": 1, "line": {"width": 0}}
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": x,
        "y": y,
        "customdata": links,
        "marker": marker,
    }
