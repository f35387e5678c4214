"""On real workers, in a real browser and on PostgreSQL."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.harness.browser import PHONE, scrolls_sideways
from tests.manipulate.scenes import SHAPE, frame, mask_of, mse, two_scenes
from tests.samples import write_files

FRAMES = [(frame("lamp", seed=s1), frame("lamp", "ball", seed=s2)) for s1, s2 in ((1, 2), (12, 11))]
PLAIN_BLEND = np.mean([mse(np.where(mask_of("ball")[..., None], s2, s1), s2) for s1, s2 in FRAMES])
FIRST_FALLING = 1
LIT_PIXELS = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    .filter((value, at) => at % 4 == 3 && value == 255).length"""


def import_scenes(deployment):
    deployment.run("import", write_files(deployment.folder / "scenes", two_scenes()), "--name", "scenes")


def test_the_command_line_runs_it_on_postgresql(on_services):
    import_scenes(on_services)
    report = json.loads(
        on_services.run("run", "manipulate", "--dataset", "scenes", "--set", "measure_pf=false", "--json").stdout
    )
    assert (report["pairs"], report["failed"]) == (2, 0)
    assert report["methods"]["blend-plain"]["mse"] == pytest.approx(PLAIN_BLEND)


def test_a_researcher_runs_it_asks_what_if_and_slides_through_layers(embedded, windows):
    import_scenes(embedded)
    embedded.serve()
    page = windows.open(embedded.sign_in_link())
    page.goto(f"{embedded.url}/datasets/1/runs/")
    page.get_by_role("link", name="New manipulate run").click()
    page.get_by_label("Measure pf").select_option("No")
    page.get_by_role("button", name="Launch").click()
    expect(page.locator("#blending tr", has_text="blend-plain").locator("td a").first).to_have_text(
        f"{PLAIN_BLEND:.1f}"
    )
    expect(page.locator("[data-title^=Error] .bars .point")).to_have_count(7)
    expect(page.locator("[data-title^=Time] .scatterlayer .point")).to_have_count(2 * 8)
    expect(page.locator(".scene").first.locator("figcaption")).to_contain_text(["S2", "Mask", "Result", "S1"])
    page.locator(".scene").first.click()
    page.get_by_role("link", name="retarget").click()
    expect(page.locator(".cells .first")).to_have_count(3)

    page.goto(f"{embedded.url}/images/{FIRST_FALLING}/")
    page.get_by_role("link", name="What if this were gone?").click()
    expect(page.locator("#order tr", has_text="ball").locator("td")).to_have_text(["1", "gone"])
    expect(page.locator("#order tr", has_text="lamp").locator("td")).to_have_text(["2", "1"])
    page.locator("#order").get_by_role("link", name="lamp").click()
    page.get_by_role("button", name="Add to the dataset").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("falling/frame_1_without_lamp")

    page.get_by_role("link", name="Depth layers").click()
    area = page.locator("#picture").bounding_box()
    for (x, y), then in (((48, 26), page.mouse.down), ((88, 66), page.mouse.up)):
        page.mouse.move(area["x"] + x / SHAPE[1] * area["width"], area["y"] + y / SHAPE[0] * area["height"])
        then()
    page.wait_for_url("**box=48*")
    expect(page.locator("#layers figcaption")).to_contain_text("Layer 2 of 4")
    assert page.locator("canvas").evaluate(LIT_PIXELS) == 13 * 26
    page.get_by_label("Layer", exact=True).press("End")
    assert page.locator("canvas").evaluate(LIT_PIXELS) == 26 * 26
    with page.expect_download() as download:
        page.get_by_role("link", name="Download ZIP").click()
    assert download.value.suggested_filename.endswith("layers.zip")

    phone = windows.open(embedded.sign_in_link(), PHONE)
    for path in ("runs/1/", "runs/1/images/1/?method=retarget", "images/1/what-if/", "images/1/layers/"):
        assert phone.goto(f"{embedded.url}/{path}", wait_until="networkidle").ok
        assert not scrolls_sideways(phone)
