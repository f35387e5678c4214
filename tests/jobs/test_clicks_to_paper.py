"""Photos, a click study, a simulated crowd, SaRa against `learned` on real DINOv2, and a table and a figure."""

import io
import re
from urllib.parse import urlsplit

import numpy as np
import PIL.Image
from playwright.sync_api import expect

from tests.harness.crowd import Crowd
from tests.jobs.browsing import download, follow, launch, open_study, saved, upload
from tests.samples import csv_rows, photos, write_files


def at_the_red_square(rng, trial, picture):
    red = np.asarray(PIL.Image.open(io.BytesIO(picture)))[..., 0] > 200
    y, x = rng.choice(np.argwhere(red).tolist())
    return x, y


def test_a_researcher_takes_sara_against_learned_to_a_paper(embedded, windows, tmp_path):
    embedded.serve()
    page = windows.open(embedded.sign_in_link())
    upload(page, "Squares", write_files(tmp_path / "photos", photos(10)).iterdir())
    link = open_study(page, "Pilot", simulated=True)
    Crowd(embedded.port, urlsplit(link).path, dropout=0, aim=at_the_red_square).arrive(30, at_once=5)

    follow(page, "Score methods against these clicks")
    launch(page, "sara", "learned", "random", "human")
    expect(page.get_by_text("scored against simulated ground truth")).to_be_visible()
    results = csv_rows(download(page, "Results per image as CSV"))
    spearman = {
        method: np.mean([float(row["spearman"]) for row in results if row["method"] == method])
        for method in ("sara", "learned", "random")
    }
    assert spearman["learned"] > spearman["random"] + 0.1

    follow(page, "Compare with other runs")
    table = saved(page, page.get_by_role("link", name="LaTeX")).decode()
    for method in ("sara", "learned"):
        assert re.search(rf"^{method} &[^&]*{spearman[method]:.2f}", table, re.MULTILINE), table
    figure = saved(page, page.get_by_role("button", name="as SVG")).decode()
    assert ">learned<" in figure
    assert "simulated" in figure.lower()
    assert "simulated" in table.lower()
