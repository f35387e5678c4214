"""The saliency thesis's experiments on a dataset in COTS's layout: in the browser, then by command and by API."""

import json

import pytest

from foveal.evaluation.kinds import find_kind
from tests.jobs.browsing import download, follow, launch, open_tab, upload
from tests.samples import cots_files, csv_rows, write_files, zipped

EXPERIMENTS = [
    ("saliency", None),
    ("saliency", "grid-size"),
    ("saliency", "centre-bias"),
    ("object-rank", "threshold"),
    ("manipulate", None),
]


def comparable(results):
    return [{name: value for name, value in row.items() if name not in ("run", "seconds")} for row in csv_rows(results)]


def in_the_browser(page, kind, preset):
    follow(page, "cots")
    open_tab(page, "Dataset", "Runs")
    follow(page, f"New {kind} run", *(each.title for each in find_kind(kind).presets if each.name == preset))
    launch(page)
    return download(page, "Results per image as CSV")


def by_command(site, kind, preset):
    run = site.json("run", kind, "--dataset", "cots", *(("--preset", preset) if preset else ()))["run"]
    return site.run("export", "results", "--run", run, "--format", "csv").stdout


def by_api(site, kind, preset):
    asked = {"dataset": 1, "kind": kind} | ({"preset": preset} if preset else {})
    run = site.finished(f"runs/{site.api('POST', 'runs', json=asked).json()['id']}")
    return site.api("GET", f"runs/{run['id']}/export/results.csv").content


@pytest.mark.sqlite
def test_the_browser_the_command_line_and_the_api_give_the_same_results(embedded, windows, tmp_path):
    embedded.environment["FOVEAL_PERCEPTUAL_MODELS"] = str(tmp_path / "absent")
    embedded.serve()
    page = windows.open(embedded.sign_in_link())
    upload(page, "cots", write_files(tmp_path / "in", {"cots.zip": zipped(cots_files(size=(160, 90)))}).iterdir())
    open_tab(page, "Project", "Overview")
    for kind, preset in EXPERIMENTS:
        results = comparable(in_the_browser(page, kind, preset))
        assert len({json.dumps(row) for row in results}) >= 6
        assert comparable(by_command(embedded, kind, preset)) == results, (kind, preset)
        assert comparable(by_api(embedded, kind, preset)) == results, (kind, preset)
