"""The faults that people report in other click-test tools, each tried in Chromium."""

import io

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from tests.clicks.in_browser import WAITING, begin, displayed_pixels_off, expect_thanks, press
from tests.harness.browser import DESKTOP, PHONE, scrolls_sideways
from tests.harness.programs import wait_until
from tests.samples import encoded, photos

SIZE = (320, 180)
FINISH = "?survey_code=XXXX"


@pytest.fixture
def study_at(live_server, open_study):
    def create(*dataset, **options):
        study = open_study(*dataset, **{"separator_count": 0} | options)
        return study, live_server.url + study.participant_path

    return create


def stored(study, count):
    clicks = study.source.clicks.order_by("order")
    wait_until(lambda: clicks.count() >= count)
    return list(clicks.values())


@pytest.mark.parametrize(
    "device",
    [
        pytest.param(PHONE, id="high pixel ratio, bars above and below"),
        pytest.param({"viewport": {"width": 1500, "height": 400}}, id="bars at the sides"),
        pytest.param({"viewport": {"width": 731, "height": 457}, "device_scale_factor": 1.75}, id="browser zoom"),
    ],
)
def test_clicks_land_where_they_were_pressed(windows, study_at, device):
    study, url = study_at(batch_size=2)
    page, spots = begin(windows, url, device), [(0.013, 0.98), (0.77, 0.31)]
    boxes = [press(page, *spot, touch=device is PHONE) for spot in spots]
    for click, box, spot in zip(stored(study, 2), boxes, spots, strict=True):
        assert displayed_pixels_off(click, SIZE, box, *spot) <= 1
        assert box["width"] / box["height"] == pytest.approx(16 / 9, rel=0.005)
        assert click["displayed_width"] == pytest.approx(box["width"], abs=0.1)
        assert click["pixel_ratio"] == device.get("device_scale_factor", 1)


def test_clicks_land_where_they_were_pressed_after_scrolling_and_rotating(windows, study_at):
    study, url = study_at(batch_size=1, instructions="A long text.\n\n" * 80)
    page = windows.open(url, PHONE)
    page.mouse.wheel(0, 900)
    page.get_by_role("button", name="I agree").click()
    page.locator(WAITING).wait_for()
    page.set_viewport_size({"width": 740, "height": 360})
    box = press(page, 0.2, 0.7, touch=True)
    [click] = stored(study, 1)
    assert displayed_pixels_off(click, SIZE, box, 0.2, 0.7) <= 1
    assert (click["was_resized"], click["pointer"], click["device"], click["system"]) == (
        True,
        "touch",
        "phone",
        "Android",
    )


def red_spot(page):
    """The centre of the red mark in a picture of the screen, in CSS pixels of the screen."""
    pixels = np.asarray(PIL.Image.open(io.BytesIO(page.screenshot())).convert("RGB")).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 100)
    return (np.array([columns.mean(), rows.mean()]) + 0.5) * page.viewport_size["width"] / pixels.shape[1]


@pytest.fixture
def rotated_photo(import_files):
    """Stored on its side; upright it is 300 × 400, with a red mark centred on (130, 170)."""
    upright = np.full((400, 300, 3), 90, np.uint8)
    upright[160:180, 120:140] = (255, 0, 0)
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    return import_files({"sideways.jpg": encoded(np.rot90(upright), "JPEG", exif=exif, quality=95)}, "rotated").dataset


def test_an_exif_rotated_photo_is_stored_the_way_it_is_shown(windows, study_at, rotated_photo):
    study, url = study_at(rotated_photo)
    page = begin(windows, url, PHONE)
    page.locator(WAITING).wait_for()
    page.touchscreen.tap(*red_spot(page))
    [click] = stored(study, 1)
    assert (click["x"], click["y"]) == pytest.approx((130, 170), abs=1)


def test_a_pinch_answers_nothing_and_a_tap_after_it_lands_where_it_was_pressed(windows, study_at, rotated_photo):
    study, url = study_at(rotated_photo)
    page = begin(windows, url, PHONE)
    page.locator(WAITING).wait_for()
    devtools = page.context.new_cdp_session(page)

    def touch(kind, *xs):
        devtools.send(
            "Input.dispatchTouchEvent",
            {"type": kind, "touchPoints": [{"x": x, "y": 380, "id": i} for i, x in enumerate(xs)]},
        )

    touch("touchStart", 140, 220)
    for spread in range(5, 50, 5):
        touch("touchMove", 140 - spread, 220 + spread)
    touch("touchEnd")
    page.wait_for_function("() => visualViewport.scale > 1.5 && visualViewport.offsetLeft > 0")
    page.wait_for_timeout(300)
    assert not study.source.clicks.exists()
    # Input is given in CSS pixels of the zoomed view.
    page.touchscreen.tap(*red_spot(page) / page.evaluate("visualViewport.scale"))
    [click] = stored(study, 1)
    # The pinch ends at a varying zoom, and the mark's place in the picture of it has been up to 1.7 pixels off.
    assert (click["x"], click["y"]) == pytest.approx((130, 170), abs=2.5)


def test_a_quick_second_tap_neither_zooms_nor_answers_the_next_image(windows, study_at):
    study, url = study_at()
    page = begin(windows, url, PHONE)
    page.locator(WAITING).wait_for()
    double_tap = {"x": 180, "y": 390, "tapCount": 2, "gestureSourceType": "touch"}
    page.context.new_cdp_session(page).send("Input.synthesizeTapGesture", double_tap)
    expect(page.get_by_text("2 of 3")).to_be_visible()
    page.locator(WAITING).wait_for()
    assert len(stored(study, 1)) == 1
    assert page.evaluate("visualViewport.scale") == 1


def test_a_press_that_began_before_the_image_appeared_does_not_answer_it(windows, study_at):
    _, url = study_at(separator_count=3, separator_ms=700)
    page = begin(windows, url, DESKTOP)
    press(page)
    page.mouse.down()
    page.locator(WAITING).wait_for()
    page.mouse.up()
    page.wait_for_timeout(200)
    assert page.locator(WAITING).count() == 1
    expect(page.get_by_text("2 of 3")).to_be_visible()


def test_answers_given_offline_arrive_later_and_only_then_is_the_participant_sent_on(windows, study_at, live_server):
    finish = f"{live_server.url}/sign-in/"
    study, url = study_at(recruiter="sona", completion_url=finish + FINISH)
    page = begin(windows, url + "?survey_code=77", PHONE)
    page.locator(WAITING).wait_for()
    page.wait_for_function(
        "() => performance.getEntriesByType('resource').filter(e => e.name.includes('/image/')).length == 3"
    )
    page.context.set_offline(True)
    for _ in range(3):
        press(page, touch=True)
    expect(page.get_by_text("Saving your answers")).to_be_visible()
    page.wait_for_timeout(1000)
    assert (page.url, study.source.clicks.count()) == (url + "?survey_code=77", 0)
    page.context.set_offline(False)
    page.wait_for_url(finish + "?survey_code=77")
    assert study.source.clicks.count() == 3


def test_a_reload_resumes_at_the_right_trial_and_sends_what_was_waiting_once(windows, study_at):
    study, url = study_at()
    page = begin(windows, url, DESKTOP)
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/answer", lambda route: (route.fetch(), route.abort()), times=1)  # Stored, but the reply is lost.
    with page.expect_response("**/answer"):
        press(page)
    page.route("**/answer", lambda route: route.abort())
    press(page)
    page.locator(WAITING).wait_for()
    page.reload()
    assert study.source.clicks.count() == 1
    page.unroute("**/answer")
    expect(page.get_by_text("3 of 3")).to_be_visible()
    press(page)
    expect_thanks(page)
    assert [(click["order"], click["was_hidden"]) for click in stored(study, 3)] == [(1, False), (2, False), (3, True)]


def test_a_slow_download_is_made_once_and_is_not_part_of_the_time(windows, study_at):
    study, url = study_at(batch_size=1)
    page, held = windows.open(url), []
    page.route("**/image/*", lambda route: held.append(route))
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_text("Loading the next image")).to_be_visible()
    page.evaluate("""() => {
        const canvas = document.querySelector("canvas");
        const isPainted = () => canvas.getContext("2d").getImageData(0, 0, 1, 1).data[3];
        const watch = (now) => (isPainted() ? (window.painted = now) : requestAnimationFrame(watch));
        requestAnimationFrame(watch);
        addEventListener("pointerdown", (event) => (window.pressed = event.timeStamp));
    }""")
    held[0].continue_()
    press(page)
    [click] = stored(study, 1)
    assert len(held) == 1
    assert click["time_ms"] == pytest.approx(page.evaluate("pressed - painted"), abs=1)
    assert click["cursor_path"]


def test_on_a_phone_the_button_is_in_view_and_the_image_fills_the_screen(windows, study_at, live_server):
    _, url = study_at(consent="A long text. " * 400)
    page, requests = windows.open(device=PHONE), []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(url)
    expect(page.get_by_role("button", name="I agree")).to_be_in_viewport(ratio=1)
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="I agree").click()
    assert press(page, touch=True)["width"] == 360
    assert all(request.url.startswith(live_server.url) for request in requests)
    assert 5000 < sum(len(each.response().body()) for each in requests if each.resource_type == "script") <= 30_000
    assert not page.context.cookies()


def test_separators_are_alike_in_brightness_and_low_in_contrast(windows, study_at):
    page = windows.open(study_at()[1])
    greys = page.evaluate("""async () => {
        const { separator } = await import("/static/js/study/pictures.js");
        const pixels = () => [...separator().getContext("2d").getImageData(0, 0, 256, 256).data];
        const reds = () => pixels().filter((_, i) => i % 68 == 0);
        return Array.from({ length: 8 }, reds);
    }""")
    luminance = ((np.array(greys) / 255 + 0.055) / 1.055) ** 2.4
    assert 0 < np.ptp(luminance, axis=0).max() < 0.1  # WCAG 2.3.1 counts a change of 0.1 as a flash.
    assert np.ptp(luminance.mean(axis=1)) < 0.005


def test_practice_and_attention_checks_store_no_click_and_withdrawal_erases_the_rest(windows, study_at, import_files):
    study, url = study_at(
        batch_size=1,
        practice=True,
        attention_checks=1,
        separator_count=2,
        separators=import_files(photos(2), "own").dataset,
    )
    page = begin(windows, url, DESKTOP)
    page.on("dialog", lambda dialog: dialog.accept())
    expect(page.get_by_text("Practice")).to_be_visible()
    press(page)
    press(page)
    ring = study.participations.get().trials[1]["ring"]
    press(page, ring["x"] / 600, ring["y"] / 600)
    expect_thanks(page)
    batch = study.participations.get()
    expect(page.get_by_text(batch.label)).to_be_visible()
    assert (batch.status, batch.clicks.count()) == ("finished", 1)
    page.reload()
    page.get_by_role("button", name="Withdraw and erase").click()
    expect(page.get_by_text("have been erased")).to_be_visible()
    assert not study.source.clicks.exists()


def test_a_preview_stores_nothing(windows, study_at, researcher, live_server):
    study, _ = study_at(batch_size=2, state="draft")
    page, posts = windows.open(), []
    page.context.add_cookies(
        [{"name": "foveal_session", "value": researcher.session.session_key, "url": live_server.url}]
    )
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.goto(f"{live_server.url}/studies/{study.pk}/preview/")
    page.get_by_role("button", name="I agree").click()
    press(page)
    press(page)
    expect(page.get_by_text("A participant would now get their code")).to_be_visible()
    assert (posts, study.participations.count(), page.evaluate("localStorage.length")) == ([], 0, 0)
