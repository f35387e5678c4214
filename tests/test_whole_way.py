"""From photos to a download, in Chromium, on a real server and worker."""

from playwright.sync_api import expect

from tests.clicks.in_browser import begin, displayed_pixels_off, expect_thanks, press
from tests.harness.browser import DESKTOP, PHONE
from tests.samples import csv_rows, photos, write_files

SIZE = (640, 480)
SPOTS = [(0.2, 0.3), (0.85, 0.6), (0.5, 0.95)]


def test_a_researcher_collects_clicks_scores_methods_and_downloads_both(embedded, windows, tmp_path):
    embedded.serve()
    researcher = windows.open(embedded.sign_in_link())
    researcher.get_by_role("link", name="Import", exact=True).click()
    researcher.get_by_label("Dataset", exact=True).fill("Squares")
    researcher.get_by_label("Files").set_input_files(
        sorted(write_files(tmp_path / "photos", photos(3, SIZE)).iterdir())
    )
    researcher.get_by_role("button", name="Upload").click()
    researcher.get_by_role("button", name="Import").click()
    researcher.get_by_role("link", name="Open the dataset").click()

    researcher.get_by_role("navigation", name="Dataset").get_by_role("link", name="Studies").click()
    researcher.get_by_role("link", name="New study").click()
    researcher.get_by_label("Name", exact=True).fill("First look")
    researcher.get_by_role("button", name="Create study").click()
    researcher.get_by_role("button", name="Open").click()
    expect(researcher.get_by_role("button", name="Pause")).to_be_visible()
    link = researcher.get_by_label("Participant link").input_value()

    boxes = {}
    for name, device in (("phone", PHONE), ("desktop", DESKTOP)):
        page = begin(windows, link, device)
        boxes[name] = [press(page, *spot, touch=device is PHONE) for spot in SPOTS]
        expect_thanks(page)

    researcher.get_by_role("link", name="Score methods against these clicks").click()
    researcher.get_by_role("button", name="Launch").click()
    expect(researcher.locator(".chart .point").first).to_be_visible()
    expect(researcher.get_by_role("rowheader", name="human").first).to_be_visible()
    assert embedded.sql("SELECT state FROM workers_job WHERE kind = 'run'") == [("done",)]

    def download(name):
        researcher.get_by_text("Download", exact=True).click()
        with researcher.expect_download() as started:
            researcher.get_by_role("link", name=name, exact=True).click()
        return csv_rows(started.value.path().read_bytes())

    results = download("Results per image as CSV")
    assert {row["image"] for row in results if row["method"] == "sara" and row["spearman"]} == {
        "photo0",
        "photo1",
        "photo2",
    }
    researcher.get_by_role("link", name="Squares").first.click()
    clicks = download("Clicks as CSV")
    assert len(clicks) == 6
    for click in clicks:
        index = int(click["order"]) - 1
        assert displayed_pixels_off(click, SIZE, boxes[click["device"]][index], *SPOTS[index]) <= 1
