"""`foveal score`, which works on files and needs no database."""

import json
from pathlib import Path
from typing import Any

import click

from foveal.datasets.reading.ranks import read_ranks
from foveal.evaluation.predictions import read_predictions
from foveal.evaluation.weights import parse_weights
from foveal.metrics.ranks import RankAgreement, rank_agreement
from foveal.platform.cli import json_option
from foveal.platform.errors import FovealError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(no_args_is_help=False)
def score() -> None:
    """Score a file of predictions against a file of ground truth."""


@score.command()
@click.argument("truth", type=FILE)
@click.argument("predicted", type=FILE)
@click.option("--weights", default="1,2,3,4", show_default=True, help="Of ranks 1 to 4.")
@click.option("--beta", default=1.0, show_default=True, help="Of the F score. Above 1, recall counts for more.")
@json_option
def ranks(truth: Path, predicted: Path, weights: str, beta: float, as_json: bool) -> None:
    """Rank-weighted precision, recall and F1.

    Each file is JSON, as {"image": {"label": rank}}, or a table of image, label and rank.
    """
    weighting = parse_weights(weights, beta)
    true = read_ranks(truth.name, truth.read_bytes())
    predictions = read_predictions(predicted.name, predicted.read_bytes(), true)
    agreement = rank_agreement(true, predictions.ranks, weights=weighting, beta=beta)
    if not agreement.pairs:
        raise FovealError(f"No label of any image has a rank above 0 in both {truth.name} and {predicted.name}.")
    counts = {"images": len(true), "images_not_in_truth": len(predictions.unknown), "weights": weighting, "beta": beta}
    click.echo(
        json.dumps(_report(agreement) | counts) if as_json else _as_text(agreement, beta, len(predictions.unknown))
    )


def _report(agreement: RankAgreement) -> dict[str, Any]:
    return {
        "pairs": agreement.pairs,
        "macro": agreement.macro._asdict(),
        "micro": agreement.micro._asdict(),
        "per_rank": {rank: scores._asdict() for rank, scores in agreement.per_rank.items()},
        "transitions": agreement.transitions.tolist(),
        "left_out": agreement.left_out,
        "only_true": agreement.only_true,
        "only_predicted": agreement.only_predicted,
    }


def _as_text(agreement: RankAgreement, beta: float, unknown_images: int) -> str:
    rows = {"macro": agreement.macro, "micro": agreement.micro}
    rows |= {f"rank {rank}": scores for rank, scores in agreement.per_rank.items()}
    lines = [f"{'':8}{'precision':>10}{'recall':>10}{f'F{beta:g}':>10}"]
    lines += [f"{name:8}" + "".join(f"{value:10.3f}" for value in scores) for name, scores in rows.items()]
    lines += ["", "predicted" + "".join(f"{rank:>14}" for rank in agreement.per_rank)]
    for rank, row in enumerate(agreement.transitions.tolist(), 1):
        lines.append(f"true {rank:<4}" + "".join(f"{f'{count} ({count / (sum(row) or 1):.0%})':>14}" for count in row))
    lines += [
        "",
        f"Pairs scored: {agreement.pairs:,}. Left out: {agreement.only_true:,} ranked only by the truth and "
        f"{agreement.only_predicted:,} only by the prediction.",
    ]
    return "\n".join(lines + [f"Predicted images that the truth lacks: {unknown_images:,}."] * bool(unknown_images))
