"""A finished run's top-ranked regions, for other runs to use."""

from collections.abc import Sequence

from django.db.models import QuerySet

from foveal.datasets.models import Dataset
from foveal.evaluation.kinds.roi_rank.candidates import Case, candidate_ranks
from foveal.evaluation.kinds.roi_rank.methods import CEILING
from foveal.evaluation.models import Configuration


def finished_rankings(dataset: Dataset) -> QuerySet[Configuration]:
    """Each method of each finished roi-rank run, newest run first."""
    rankings = Configuration.objects.filter(run__dataset=dataset, run__kind="roi-rank", run__job__state="done")
    return rankings.exclude(method=CEILING).order_by("-run", "pk")


def rests_on_simulation(ranking: Configuration) -> bool:
    """Whether simulated clicks or ranks shaped these ranks. Being scored against them does not."""
    pinned, parameters = ranking.run.pinned, ranking.parameters
    own_thresholds = parameters.get(f"{ranking.method}_thresholds")
    is_fitted = parameters["thresholds"] == "fitted" and own_thresholds == ""
    return bool(
        (ranking.method == "clicks" and pinned["clicks"]["simulated"]) or (is_fitted and pinned["ranks"]["simulated"])
    )


def top_ranked_masks(ranking: Configuration, image_ids: Sequence[int]) -> dict[int, str]:
    """By image id, the encoded mask of the candidate with the highest rank, then score, then area.

    An image is absent if nothing in it ranks above the background.
    """
    details = dict(ranking.results.filter(image__in=image_ids).values_list("image", "detail"))
    masks = {}
    for entry in ranking.run.entries.filter(image__in=details).select_related("image"):
        case, detail = Case(entry), details[entry.image_id]
        ranks = candidate_ranks(case.candidates, detail)
        if max(ranks, default=0) > 1:
            shares = [candidate["share"] for candidate in case.candidates]
            merits = list(zip(ranks, detail.get("final_scores", shares), shares, strict=True))
            masks[entry.image_id] = case.encoded_masks[merits.index(max(merits))]
    return masks
