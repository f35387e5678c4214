import io
import json
import zipfile

import pytest

from foveal import metrics
from foveal.datasets.reading.ranks import read_ranks
from tests.roi_rank.scenes import PREDICTED, TRUTH, figure, ranks_of
from tests.samples import csv_rows, downloaded


@pytest.fixture
def run(truth, rank):
    return rank("centre", "area", "annotators")


@pytest.mark.parametrize("name", ["ranks.json", "ranks.csv"])
def test_exported_ranks_score_as_the_run_did(researcher, run, name):
    ranks = read_ranks(name, downloaded(researcher.get(f"/api/runs/{run.pk}/export/{name}")))
    assert metrics.rank_agreement(TRUTH, ranks).macro.f1 == pytest.approx(figure(run.summary, "centre", "macro_f1"))


def test_the_archive_has_each_methods_exchange_file(researcher, run):
    archive = zipfile.ZipFile(io.BytesIO(downloaded(researcher.get(f"/runs/{run.pk}/export/all-ranks.zip"))))
    assert archive.namelist() == ["1-centre.json", "2-area.json"]
    assert json.loads(archive.read("2-area.json")) == ranks_of(run, "area")


def test_a_trials_ranks_follow_its_thresholds(researcher, run):
    response = researcher.get(f"/runs/{run.pk}/trial/ranks.json", {"method": "area", "area_thresholds": "0 0 0"})
    assert json.loads(downloaded(response))["photo0"] == {"bench": 4, "person": 4, "traffic_light": 4}


def test_candidates_come_with_their_score_and_both_ranks(researcher, run):
    rows = csv_rows(downloaded(researcher.get(f"/runs/{run.pk}/export/candidates.csv")))
    dog = next(row for row in rows if (row["method"], row["label"]) == ("area", "dog"))
    assert (float(dog["score"]), dog["rank"], dog["true_rank"], len(dog["objects"].split())) == (
        1800 / 19200,
        "4",
        "4",
        2,
    )
    assert {row["true_rank"] for row in rows if row["image"] == "photo5"} == {""}


def test_transitions_come_with_row_shares_and_the_pairs_left_out(researcher, truth, rank):
    run = rank("area", predictions=PREDICTED)
    rows = json.loads(downloaded(researcher.get(f"/runs/{run.pk}/export/transitions.json")))
    cells = {(row["true_rank"], row["predicted_rank"]): row for row in rows if row["method"] == "mine"}
    assert [(cells[cell]["pairs"], cells[cell]["share_of_row"]) for cell in [(4, 4), (3, 0)]] == [(2, 2 / 3), (2, None)]
