"""Photos, masks, two annotators, ground truth, ROI rankers, and reconstruction around the winner's regions.

DETR, SAM, DINOv2 and AlexNet have their real weights.
"""

from playwright.sync_api import expect
from skimage import data

from tests.jobs.browsing import download, follow, launch, open_tab, push, upload
from tests.models.checkpoints import real_variables
from tests.ranks.bench import press, showing
from tests.reconstruct.checkpoints import real_alexnet
from tests.samples import csv_rows, encoded, write_files

PHOTOS = {"coffee.png": data.coffee, "astronaut.png": data.astronaut}
PASSWORD = "a long password for tests"


def invite_annotator(owner, windows, name):
    open_tab(owner, "Project", "Members")
    owner.get_by_label("Role", exact=True).select_option("annotator")
    push(owner, "Create invitation link")
    page = windows.open(owner.get_by_label("Invitation link").input_value())
    page.get_by_label("Username").fill(name)
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    push(page, "Join")
    expect(page.get_by_text("You have no open task")).to_be_visible()
    return page


def rank_people_and_cups_highest(page):
    page.reload()
    follow(page, "Start")
    for done in range(1, len(PHOTOS) + 1):
        showing(page)
        labels = page.locator(".rows .name").all_inner_texts()
        press(page, *("4" if label.startswith(("person", "cup")) else "2" for label in labels), "Enter")
        expect(page.locator("[data-part=count]")).to_contain_text(f"{done} done")


def test_a_researcher_reconstructs_photos_around_what_annotators_find_important(embedded, windows, tmp_path):
    embedded.environment |= real_variables() | {"FOVEAL_PERCEPTUAL_MODELS": str(real_alexnet(tmp_path / "alexnet"))}
    embedded.serve()
    page = windows.open(embedded.sign_in_link())
    annotators = [invite_annotator(page, windows, name) for name in ("first", "second")]
    follow(page, "Overview")
    upload(page, "Photos", write_files(tmp_path / "in", {n: encoded(photo()) for n, photo in PHOTOS.items()}).iterdir())

    follow(page, "Overview", "Detect them")
    launch(page)
    follow(page, "Have people rank them")
    page.get_by_label("Annotators may add").uncheck()
    push(page, "Create task")
    expect(page.get_by_role("heading", name="Freeze ground truth")).to_be_visible()
    for annotator in annotators:
        rank_people_and_cups_highest(annotator)
    follow(page, "Overview", "Freeze the ground truth")
    expect(page.locator("#alpha")).to_have_text("1.000")
    push(page, "Freeze")

    follow(page, "Run methods")
    launch(page, "clip", "area", "centre")
    winner = page.locator("#agreement tbody th").first.inner_text().split()[0]
    follow(page, f"Reconstruct around the regions of {winner}")
    expect(page.get_by_label("Region of interest").locator(":checked")).to_contain_text(f"Top rank of {winner}")
    page.get_by_label("Decoder").select_option("telea")
    launch(page, "fps+edge", "layered")

    results = csv_rows(download(page, "Results per image as CSV"))
    assert {row["method"] for row in results} >= {"fps+edge", "layered"}
    assert {row["image"] for row in results} == {"coffee", "astronaut"}
    for row in results:
        assert 0.3 < float(row["pf"]) < 1
        assert 0.3 < float(row["sf"]) <= 1
        assert float(row["roi_psnr"]) > 25
