import io

import PIL.Image
from playwright.sync_api import expect

from tests.harness.browser import PHONE, scrolls_sideways
from tests.jobs.browsing import saved
from tests.samples import cots_files, write_files, zipped


def test_a_researcher_sweeps_adds_a_method_and_takes_the_leaderboard_to_a_paper(embedded, windows):
    files = cots_files(size=(160, 90))
    squares = {name.partition("/")[2].replace("depth8", "colour"): files[name] for name in files if "depth8" in name}
    del squares["books_no/2_colour.png"]
    embedded.run("import", write_files(embedded.folder / "cots", files), "--name", "cots")
    embedded.serve()
    page = windows.open(embedded.sign_in_link())
    page.goto(f"{embedded.url}/datasets/1/runs/new/object-rank/")
    page.get_by_role("link", name="T × reduction").click()
    page.get_by_label("Threshold").fill("0.1, 0.9")
    page.get_by_role("button", name="Launch").click()
    sweep = page.locator(".chart", has_text="by threshold")
    expect(sweep.locator(".legendtext")).to_have_count(6)
    page.get_by_label("Metric of the sweep").select_option("ras")
    page.get_by_role("button", name="Draw").click()
    page.locator("[data-title='RAS by threshold'] .point").first.click(force=True)
    page.wait_for_url("**threshold%3D0.1**&metric=ras#images")
    expect(page.get_by_alt_text("Predicted ranks").first).to_have_js_property("naturalWidth", 160)

    page.get_by_role("link", name="Compare with other runs").click()
    page.get_by_role("link", name="Add your own method").click()
    page.get_by_label("Predictions").set_input_files(
        write_files(embedded.folder, {"squares.zip": zipped(squares)}) / "squares.zip"
    )
    page.get_by_role("button", name="Launch").click()
    page.get_by_text("The images without a usable prediction").click()
    expect(page.locator(".problems")).to_contain_text("books_no/2_colour")
    page.get_by_role("link", name="Compare with other runs").click()
    expect(page.locator("tr", has_text="squares")).to_contain_text("1 missing")
    expect(page.locator("tbody tr", has_text="sara")).to_have_count(6)
    expect(page.locator(".plot .point").first).to_be_visible()
    assert ">squares<" in saved(page, page.get_by_role("button", name="as SVG")).decode()
    assert PIL.Image.open(io.BytesIO(saved(page, page.get_by_role("button", name="as PNG")))).width > 2000
    assert "(1 missing)" in saved(page, page.get_by_role("link", name="LaTeX")).decode()

    phone = windows.open(embedded.sign_in_link(), PHONE)
    for path in ("runs/1/", "runs/1/images/2/", "datasets/1/leaderboard/", "datasets/1/runs/new/object-rank/?grid=4"):
        assert phone.goto(f"{embedded.url}/{path}", wait_until="networkidle").ok
        assert not scrolls_sideways(phone)
