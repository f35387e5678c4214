from playwright.sync_api import expect

from foveal.vision import codec
from tests.harness.browser import PHONE, scrolls_sideways
from tests.reconstruct.checkpoints import real_alexnet
from tests.samples import cots_files, csv_rows, write_files

ALL_LOADED = "() => [...document.querySelectorAll('main img')].every((each) => each.naturalWidth)"
HEATMAPS = ["Mean rank", "SD of rank", "Win rate", "Loss to the best", "From the mean"]
CHARTS = [
    "PF against bytes",
    "ROI PSNR against bytes",
    "Spread of PF",
    *HEATMAPS,
    "Performance profiles",
    *(f"{each} within selector" for each in HEATMAPS),
    "Overlap against mean rank",
    "MCD against mean rank",
    "From sender to receiver",
]


def test_a_researcher_launches_a_study_and_opens_every_chart_table_and_picture(embedded, windows, tmp_path):
    embedded.environment |= {
        "FOVEAL_PERCEPTUAL_MODELS": str(real_alexnet(tmp_path / "alexnet")),
        "FOVEAL_EMBEDDING_MODELS": str(tmp_path / "absent"),
    }
    embedded.run("import", write_files(tmp_path / "files", cots_files(size=(160, 90))), "--name", "sample")
    embedded.serve()
    page = windows.open(embedded.sign_in_link())
    page.goto(f"{embedded.url}/datasets/1/runs/new/reconstruct/?methods=layered,jpeg&speed=10")
    for method in ("fps+edge", "fps+mix", "sgc+edge"):
        page.get_by_label(method, exact=True).check()
    page.get_by_label("Decoder").select_option("telea")
    page.get_by_label("Seed").fill("1, 2")
    page.get_by_label("Budget").fill("0.15, 0.3")
    page.get_by_label("Budget").blur()
    expect(page.get_by_text("3 images × 12 configurations: about")).to_be_visible()
    expect(page.get_by_label("Models").get_by_text("there is no such folder")).to_be_visible()
    page.get_by_role("button", name="Launch").click()

    expect(page.get_by_text("SF was not measured")).to_be_visible(timeout=240_000)
    assert page.locator(".chart h3").all_inner_texts() == CHARTS
    for chart in page.locator(".chart").all():
        expect(chart.locator(".trace, .hm").first).to_be_attached()
        page.wait_for_timeout(110)  # Chromium drops the eleventh download in a second.
        with page.expect_download() as saved:
            chart.get_by_role("button", name="as SVG").click()
        assert "<svg" in saved.value.path().read_text()
    for link in page.locator('a[href*="/study/"][href*=".csv"]').all():
        assert csv_rows(page.request.get(embedded.url + link.get_attribute("href")).body())

    page.get_by_label("Link rate").fill("9.6")
    page.locator('form[action="#link"]').get_by_role("button").click()
    expect(page.get_by_text("At 9.6 kbit/s and 270 ms.")).to_be_visible()
    page.get_by_label("Compare").select_option("layered")
    page.locator('form[action="#pair"]').get_by_role("button").click()
    expect(page.get_by_role("heading", name="layered minus")).to_be_visible()
    expect(page.get_by_label("Link rate")).to_have_value("9.6")

    phone = windows.open(page.url, PHONE, storage_state=page.context.storage_state())
    expect(phone.locator(".chart .hm").first).to_be_attached()
    assert not scrolls_sideways(phone)

    page.locator(".gallery").scroll_into_view_if_needed()
    page.wait_for_function(ALL_LOADED)
    page.locator(".gallery a").first.click()
    expect(page.get_by_text("What was sent")).to_be_visible()
    page.wait_for_function(ALL_LOADED)
    assert page.locator("main svg rect").count() > 10
    page.get_by_label("Wipe between").fill("20")
    expect(page.get_by_alt_text("The reconstruction")).to_have_css("clip-path", "inset(0px 0px 0px 20%)")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download the").click()
    assert codec.decode(saved.value.path().read_bytes()).shape == (90, 160, 3)
    phone.goto(page.url)
    assert not scrolls_sideways(phone)
