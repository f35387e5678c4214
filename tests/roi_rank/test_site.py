"""From an upload to the dashboard, on real workers and in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.harness.browser import PHONE, scrolls_sideways
from tests.roi_rank.scenes import BOXES, PAIRS, PREDICTED, figure, outside_scores
from tests.samples import photos, write_files

PREPARE = """
from foveal.datasets.models import Dataset
from tests.roi_rank import scenes
scenes.freeze(scenes.add_boxes(Dataset.objects.get()), "agreed", scenes.TRUTH, scenes.ANSWERS)
"""


def serve(deployment):
    deployment.run("import", write_files(deployment.folder / "photos", photos(len(BOXES))), "--name", "scenes")
    deployment.run("shell", "--command", PREPARE)
    deployment.serve()


def test_the_api_scores_and_reranks_an_upload_on_postgresql(on_services):
    serve(site := on_services)
    form = {"dataset": 1, "kind": "roi-rank", "methods": ["area", "annotators"]}
    launched = site.api("POST", "runs", data=form, files={"predictions": ("mine.json", json.dumps(PREDICTED))}).json()
    summary = site.finished(f"runs/{launched['id']}")["summary"]
    assert figure(summary, "mine", "macro_f1") == pytest.approx(outside_scores(PAIRS)[1][2])

    tried = site.api("GET", f"runs/{launched['id']}/agreement", params={"thresholds": "fitted"}).json()
    kept = site.api("POST", f"runs/{launched['id']}/rerank", json={"thresholds": "fitted"}).json()
    assert site.finished(f"runs/{kept['id']}")["summary"]["estimates"] == tried["estimates"] != summary["estimates"]


def test_a_researcher_uploads_reweights_opens_a_cell_and_keeps_a_trial(embedded, windows):
    serve(embedded)
    page = windows.open(embedded.sign_in_link())
    page.goto(f"{embedded.url}/datasets/1/runs/")
    page.get_by_role("link", name="Upload predictions").click()
    page.get_by_label("Predictions").set_input_files(
        write_files(embedded.folder, {"mine.json": json.dumps(PREDICTED)}) / "mine.json"
    )
    page.get_by_role("button", name="Score").click()
    macro_f1 = page.locator("#agreement tr", has_text="mine").locator("td a").first
    expect(macro_f1).to_have_text(f"{outside_scores(PAIRS)[1][2]:.3f}")

    page.get_by_text("Try other weights").click()
    page.get_by_label("Weights of ranks").fill("1, 1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Give four weights")
    page.get_by_label("Weights of ranks").fill("1, 1, 1, 1")
    page.keyboard.press("Tab")
    expect(macro_f1).to_have_text(f"{outside_scores(PAIRS, (1, 1, 1, 1))[1][2]:.3f}")

    top_right = page.locator("#transitions [data-title=mine] .heatmap-label", has_text="50%").last
    top_right.click(force=True)
    page.wait_for_url("**true=1&predicted=4#images")
    expect(page.locator(".gallery > a")).to_have_count(1)
    page.locator(".gallery > a").click()
    expect(page.locator("#labels tr", has_text="table").locator("td").nth(1)).to_have_text("4")
    expect(page.locator("#candidates img")).to_have_count(3)

    page.goto(f"{embedded.url}/runs/1/?thresholds=image")
    page.get_by_role("button", name="Keep as a new run").click()
    expect(page.locator("#ranks-given")).to_contain_text("each image's percentiles")
    expect(page.get_by_text("taken over from run 1")).to_be_visible()

    phone = windows.open(embedded.sign_in_link(), PHONE)
    for path in ("runs/1/?f_beta=2", "runs/1/images/1/", "datasets/1/predictions/"):
        phone.goto(f"{embedded.url}/{path}", wait_until="networkidle")
        assert not scrolls_sideways(phone)
