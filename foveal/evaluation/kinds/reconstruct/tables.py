"""The dashboard's tables, each of which is also a download."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from foveal.evaluation.kinds.reconstruct.measures import FIDELITIES, METRICS
from foveal.evaluation.kinds.reconstruct.methods import PATCH_METHODS
from foveal.evaluation.kinds.reconstruct.report import Report
from foveal.evaluation.kinds.reconstruct.study import ROI_STRATA
from foveal.platform.tables import Table

Row = Mapping[str, Any]


class Column(NamedTuple):
    key: str
    title: str
    style: str = ""


@dataclass(frozen=True)
class Sheet:
    """The first column names a row. A row's `link` leads to its images."""

    title: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]

    def lines(self) -> Iterator[tuple[str, str, list[tuple[Any, str]]]]:
        name, *others = self.columns
        for row in self.rows:
            yield (
                row[name.key],
                row.get("link", ""),
                [(row[each.key], row.get("styles", {}).get(each.key, each.style)) for each in others],
            )

    def table(self) -> Table:
        keys = [column.key for column in self.columns]
        return Table(keys, ([row[key] for key in keys] for row in self.rows))


def _by_method(report: Report, title: str, caption: str, columns: Iterable[Column], rows: Iterable[Row]) -> Sheet:
    linked = [{**row, "link": report.images_of(row["method"])} for row in rows]
    return Sheet(title, caption, [Column("method", "Method"), *columns], linked)


def _of_metrics(*keys: str) -> list[Column]:
    return [Column(key, METRICS[key].title, METRICS[key].style) for key in keys]


def fine_style(report: Report) -> str:
    """For differences, which are smaller than the scores."""
    return ".2f" if report.metric.key == "psnr" else ".4f"


def distribution(report: Report) -> Sheet:
    titles = {"mean": "Mean", "sd": "SD", "q1": "Lower quartile", "median": "Median", "q3": "Upper quartile"}
    columns = (Column(key, title, report.metric.style) for key, title in titles.items())
    caption = f"Over the {report.analysis['images']:,} images that every method has a value for."
    return _by_method(report, f"{report.metric.title} per method", caption, columns, report.analysis["methods"])


def strata(report: Report) -> Sheet:
    keys = [f"roi_from_{low}" for low in ROI_STRATA.values()]
    counted = zip(keys, ROI_STRATA, report.analysis["strata"], strict=True)
    columns = [Column(key, f"{title} ({count:,})", report.metric.style) for key, title, count in counted]
    rows = (row | dict(zip(keys, row["strata"], strict=True)) for row in report.analysis["methods"])
    caption = "Means by the share of the image that the region fills, with the number of images in brackets."
    return _by_method(report, f"{report.metric.title} by ROI area", caption, columns, rows)


def standing_columns(report: Report) -> list[Column]:
    return [
        Column("rank", "Mean rank", ".2f"),
        Column("rank_sd", "SD of rank", ".2f"),
        Column("win_rate", "Win rate", ".0%"),
        Column("loss", "Loss to the best", fine_style(report)),
        Column("deviation", "From the mean", "+" + fine_style(report)),
    ]


def ranks(report: Report) -> Sheet:
    caption = (
        "Patch methods are ranked within each image, 1 being best. Losses and deviations are from that image's "
        "best and mean."
    )
    rows = sorted(report.analysis["overall"], key=lambda row: row["rank"])
    return _by_method(report, "Ranks among all patch methods", caption, standing_columns(report), rows)


def selector_ranks(report: Report) -> Sheet:
    caption = "Each cue is ranked against the other cues of the same selector."
    return _by_method(
        report, "Ranks within each selector", caption, standing_columns(report), report.analysis["within"]
    )


def geometry(report: Report) -> Sheet:
    caption = (
        "Overlap is the share of covered pixels under more than one patch, and MCD the mean distance between "
        "centres in pixels. Shortfall is how far coverage stayed below the budget."
    )
    rows = ({"method": method, **means} for method, means in report.means.items() if method in PATCH_METHODS)
    return _by_method(report, "Patch geometry", caption, _of_metrics("overlap", "mcd", "coverage", "shortfall"), rows)


def cues(report: Report) -> Sheet:
    by_cue = {PATCH_METHODS[method][1]: means for method, means in report.means.items() if method in PATCH_METHODS}
    columns = _of_metrics("cue_cv", "cue_gini", "cue_a50", "cue_length")
    caption = " ".join(f"{column.title}: {METRICS[column.key].explanation}" for column in columns)
    rows = [{"cue": cue, **means} for cue, means in by_cue.items()]
    return Sheet("Cue diagnostics", caption, [Column("cue", "Cue"), *columns], rows)


def seeds(report: Report) -> Sheet:
    columns = [
        Column("seeds", "Seeds", "d"),
        Column("mean", "Mean", report.metric.style),
        Column("sd", "SD", fine_style(report)),
        Column("cv", "CV", ".2%"),
    ]
    caption = "Mean, SD and their ratio across seeds within each image, then averaged over images."
    return _by_method(report, f"{report.metric.title} across seeds", caption, columns, report.analysis["seeds"])


def transfer(report: Report) -> Sheet:
    columns = [
        *_of_metrics("bytes", "encode_seconds"),
        Column("link_seconds", "On the link", ".2f"),
        *_of_metrics("decode_seconds"),
        Column("total_seconds", "Total", ".2f"),
    ]
    rows = []
    for method, means in report.means.items():
        link = report.link_seconds(method)
        total = means["encode_seconds"] + link + means["decode_seconds"]
        rows.append({"method": method, **means, "link_seconds": link, "total_seconds": total})
    caption = (
        f"Mean seconds per image at {report.rate:g} kbit/s and {report.delay:g} ms one way, with no loss or "
        "protocol overhead. Encoding includes any search for the size."
    )
    return _by_method(report, "Transfer time", caption, columns, rows)


def rates(report: Report) -> Sheet:
    rows = [
        {"method": method, "budget": budget, **means}
        for budget in sorted(report.budgets)
        for method, means in report.means_at(budget).items()
    ]
    columns = [
        Column("method", "Method"),
        Column("budget", "Budget", ".0%"),
        *_of_metrics("bytes", "bpp", *FIDELITIES, "roi_psnr"),
    ]
    return Sheet("Rate and fidelity", "Means at each budget.", columns, rows)


def pair(report: Report) -> Sheet:
    rows = []
    for test in report.paired():
        metric = METRICS[test["metric"]]
        style = {"bytes": "+,.0f", "psnr": "+.2f", "roi_psnr": "+.2f"}.get(metric.key, "+.4f")
        styles = dict.fromkeys(("difference", "low", "high"), style)
        rows.append({**test, "metric": metric.title, "styles": styles, "verdict": _verdict(test, metric.better)})
    columns = [
        Column("metric", "Measure"),
        Column("verdict", "Verdict"),
        Column("difference", "Difference"),
        Column("low", "From"),
        Column("high", "To"),
        Column("p", "p", ".2g"),
        Column("images", "Images", ",d"),
    ]
    caption = (
        "Paired on the same images, with 95% intervals from resampling independent groups. A verdict needs an "
        "interval without 0 and p < 0.05. It is not corrected for the number of pairs you look at."
    )
    return Sheet(f"{report.one} minus {report.other}", caption, columns, rows)


def _verdict(test: Row, better: str) -> str:
    if test["low"] is None:
        return "too few images"
    if test["low"] <= 0 <= test["high"] or test["p"] >= 0.05:
        return "no clear difference"
    return f"{test['one' if (test['difference'] > 0) == (better == 'higher') else 'other']} is better"


SHEETS: dict[str, Callable[[Report], Sheet]] = {
    build.__name__: build
    for build in (distribution, strata, ranks, selector_ranks, geometry, cues, seeds, transfer, rates, pair)
}
