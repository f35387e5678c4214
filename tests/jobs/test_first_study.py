"""From photos to a download, in Chromium, on a real server and worker."""

from playwright.sync_api import expect

from tests.clicks.in_browser import begin, displayed_pixels_off, expect_thanks, press
from tests.harness.browser import DESKTOP, PHONE
from tests.jobs.browsing import download, follow, launch, open_study, upload
from tests.samples import csv_rows, photos, write_files

SIZE = (640, 480)
SPOTS = [(0.2, 0.3), (0.85, 0.6), (0.5, 0.95)]


def test_a_researcher_collects_clicks_scores_methods_and_downloads_both(embedded, windows, tmp_path):
    embedded.serve()
    researcher = windows.open(embedded.sign_in_link())
    upload(researcher, "Squares", write_files(tmp_path / "photos", photos(3, SIZE)).iterdir())
    link, boxes = open_study(researcher, "First look"), {}
    for name, device in (("phone", PHONE), ("desktop", DESKTOP)):
        page = begin(windows, link, device)
        boxes[name] = [press(page, *spot, touch=device is PHONE) for spot in SPOTS]
        expect_thanks(page)

    follow(researcher, "Score methods against these clicks")
    launch(researcher)
    expect(researcher.locator(".chart .point").first).to_be_visible()
    expect(researcher.get_by_role("rowheader", name="human").first).to_be_visible()
    assert embedded.sql("SELECT state FROM workers_job WHERE kind = 'run'") == [("done",)]
    results = csv_rows(download(researcher, "Results per image as CSV"))
    scored = {row["image"] for row in results if row["method"] == "sara" and row["spearman"]}
    assert scored == {"photo0", "photo1", "photo2"}

    follow(researcher, "Squares")
    clicks = csv_rows(download(researcher, "Clicks as CSV"))
    assert len(clicks) == 6
    for click in clicks:
        index = int(click["order"]) - 1
        assert displayed_pixels_off(click, SIZE, boxes[click["device"]][index], *SPOTS[index]) <= 1
