"""The page of a dataset's leaderboards, and their downloads."""

from collections.abc import Sequence

from django.http import Http404, HttpResponse, StreamingHttpResponse

from foveal.datasets.models import Dataset
from foveal.evaluation.boards import Board, boards_of
from foveal.evaluation.exports import boards_table
from foveal.evaluation.latex import latex_table
from foveal.evaluation.leaderboard import Leaderboard
from foveal.platform.access import Request, fetch
from foveal.platform.exports import download_response
from foveal.platform.pages import page
from foveal.platform.tables import TABLE_FORMATS


def dataset_leaderboard(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    if not (boards := boards_of(dataset)):
        return page(request, "evaluation/leaderboard.html", dataset=dataset)
    chosen, board = _chosen(request, boards)
    metrics = {title: [chosen.kind.metrics[key] for key in keys] for title, keys in chosen.tables.items()}
    return page(
        request,
        "evaluation/leaderboard.html",
        dataset=dataset,
        boards=boards,
        chosen=chosen,
        board=board,
        metric_groups=metrics,
        has_yardsticks={"baseline", "ceiling"} <= {row.role for row in board.rows},
    )


def download(request: Request, pk: int, extension: str) -> StreamingHttpResponse:
    dataset = fetch(request, Dataset, pk)
    if extension not in (*TABLE_FORMATS, "tex") or not (boards := boards_of(dataset)):
        raise Http404
    chosen, board = _chosen(request, boards)
    stream = (
        [latex_table(board, chosen.title)] if extension == "tex" else TABLE_FORMATS[extension](boards_table([chosen]))
    )
    return download_response(stream, f"{dataset}-leaderboard", extension)


def _chosen(request: Request, boards: Sequence[Board]) -> tuple[Board, Leaderboard]:
    """`by` is a table's title and one of its metrics, which orders it."""
    asked = request.GET
    named = (each for each in boards if each.key == asked.get("board"))
    with_run = (each for each in boards if any(str(entry.run_id) == asked.get("run") for entry in each.entries))
    chosen = next(named, None) or next(with_run, boards[0])
    title, _, first = asked.get("by", "").rpartition(":")
    keys = chosen.tables.get(title) or next(iter(chosen.tables.values()))
    return chosen, chosen.leaderboard(sorted(keys, key=lambda key: key != first))
