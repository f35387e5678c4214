"""Uploading in real Chromium, with a real worker."""

from playwright.sync_api import expect

from tests.datasets.samples import coco_files
from tests.harness.browser import scrolls_sideways
from tests.samples import photos, write_files, zipped


def test_an_upload_is_reviewed_and_then_discarded_or_confirmed(embedded, windows, tmp_path):
    write_files(tmp_path, {"empty.zip": zipped({}), "all.zip": zipped(photos(2))})
    clicks = {"<b>clicks.csv": "image;x;y\n1.png;50;25,5\nmissing.png;1;1", "broken.jpg": b"junk"}
    folder = write_files(tmp_path / "Street", coco_files() | clicks)
    embedded.run("import", tmp_path / "all.zip", "--name", "first")
    stored = {path for path in embedded.home.rglob("projects/**/*") if path.is_file()}
    embedded.serve()
    page = windows.open(embedded.sign_in_link())

    def upload(field, path, space=""):
        page.goto(f"{embedded.url}/projects/{embedded.sql('SELECT slug FROM platform_project')[0][0]}/import/")
        page.get_by_label(field, exact=True).set_input_files(path)
        page.get_by_label("Coordinate space").fill(space)
        page.get_by_role("button", name="Upload").click()

    upload("Files", tmp_path / "empty.zip")
    expect(page.get_by_role("alert")).to_contain_text("empty.zip is an empty ZIP")

    upload("Or a whole folder", folder, "percent")
    expect(page.locator(".figures div")).to_have_text(["images3", "objects9", "clicks1", "captions4"])
    expect(page.get_by_text("<b>clicks.csv, row 3: The dataset has no image called “missing.png”")).to_be_visible()
    expect(page.get_by_text("broken.jpg: The file is corrupt")).to_be_visible()
    expect(page.locator('.strip path[d="M80.0 30.6h0"]').first).to_be_attached()
    expect(page.locator(".strip img").first).to_have_js_property("naturalWidth", 160)
    assert embedded.sql("SELECT name FROM datasets_dataset") == [("first",)]
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_role("heading", name="Datasets")).to_be_visible()
    assert {path for path in embedded.home.rglob("projects/**/*") if path.is_file()} == stored != set()

    page.set_viewport_size({"width": 360, "height": 740})
    upload("Or a whole folder", folder, "percent")
    expect(page.get_by_role("heading", name="This will add")).to_be_visible()
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Open the dataset").click()
    expect(page.get_by_role("heading", name="Street")).to_be_visible()
    page.get_by_role("link", name="images/000000000001").click()
    masks = page.locator('[data-layer^="set-"]')
    expect(masks).to_be_hidden()
    page.get_by_label("Masks: imported").check()
    expect(masks).to_be_visible()
    expect(masks).to_have_js_property("naturalWidth", 160)
    expect(page.get_by_text("Café number 0.")).to_be_visible()
    assert not scrolls_sideways(page)
