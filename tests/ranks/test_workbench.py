"""The workbench in Chromium."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from foveal.annotations.ranks.models import Assignment
from foveal.vision.masks import decode_mask, encode_mask
from tests.harness.browser import DESKTOP, PHONE, scrolls_sideways
from tests.ranks.bench import click_at, drag, on_screen, press, saved, showing, stored
from tests.ranks.desk import SHAPE, box_pixels, frozen, ranks

TABLET = PHONE | {"viewport": {"width": 820, "height": 1180}, "device_scale_factor": 1}


def test_three_categories_take_four_keys_and_the_next_image_is_already_there(start_task, bench):
    _, desk = start_task(1)
    page = bench(desk)
    page.wait_for_function(
        "() => performance.getEntries().filter(({name}) => name.endsWith('display.jpg')).length == 3"
    )
    page.context.set_offline(True)
    press(page, "4", "0", "2", "Enter")
    assert page.evaluate("document.querySelector('.picture img').naturalWidth") == 160
    assert page.locator(".picture img").get_attribute("src") == desk.claim()[1]["image"]["url"]
    page.context.set_offline(False)
    expect(page.locator("[data-part=count]")).to_have_text("1 done · 4 left")
    first = stored()[0]
    assert (first.state, first.answer, first.edits) == ("done", ranks(4, 0, 2), None)
    assert 0 < first.seconds < 120


def test_undo_skip_flag_and_going_back(start_task, bench):
    _, desk = start_task(1)
    page = bench(desk)
    press(page, "4", "Enter")
    expect(page.get_by_role("alert")).to_have_text("“person” has no rank yet.")
    press(page, "3", "1", "Enter", "z", "z", "2", "Enter", "f")
    page.keyboard.type("Blurred 4\n")
    press(page, "s")
    saved(page)
    assert [(each.state, each.answer, each.flag) for each in stored()[:2]] == [
        ("done", ranks(4, 3, 2), ""),
        ("skipped", {}, "Blurred 4"),
    ]
    page.reload()
    showing(page)
    for state in ("skipped", "finished"):
        press(page, "ArrowLeft")
        expect(page.locator("[data-part=state]")).to_have_text(state)
    press(page, "1")
    saved(page)
    assert (stored()[0].state, stored()[0].answer) == ("done", ranks(1, 3, 2))


def test_answers_survive_a_lost_connection_and_a_closed_tab(start_task, bench):
    _, desk = start_task(1)
    page = bench(desk)
    page.context.set_offline(True)
    press(page, *"123", "Enter", *"321", "Enter", "4")
    expect(page.locator("[data-part=saving]")).to_contain_text("Offline")
    context, url = page.context, page.url
    page.close()
    assert [each.answer for each in stored()] == [None] * 3

    context.set_offline(False)
    (page := context.new_page()).goto(url)
    expect(page.locator("[data-part=count]")).to_have_text("2 done · 3 left")
    assert [each.answer for each in stored()[:3]] == [ranks(1, 2, 3), ranks(3, 2, 1), {"dog": 4}]
    expect(page.locator(".rows [aria-current] .name")).to_contain_text("person")
    assert page.evaluate("localStorage.length") == 0


def test_a_change_made_in_another_window_is_shown_and_not_overwritten(start_task, bench):
    _, desk = start_task(1)
    page = bench(desk)
    desk.answer({"dog": 1}, state="open")
    press(page, "4")
    expect(page.get_by_role("alert")).to_contain_text("another window")
    expect(page.get_by_label("dog: 1")).to_have_attribute("aria-pressed", "true")
    press(page, "2")
    saved(page)
    assert stored()[0].answer == {"dog": 1, "person": 2}


def test_pointing_links_the_list_and_the_masks(start_task, bench):
    page = bench(start_task(1)[1])
    page.locator(".rows li", has_text="person").hover()
    expect(page.locator(".masks .hovered")).to_have_count(2)
    page.mouse.move(*on_screen(page, 135, 75))
    expect(page.locator(".rows .hovered .name")).to_have_text("traffic light")


def test_objects_are_drawn_painted_relabelled_and_deleted_while_zoomed(start_task, bench):
    page = bench(start_task(1)[1])
    page.mouse.move(*on_screen(page, 10, 100))
    fitted = page.locator(".picture").bounding_box()["width"]
    page.mouse.wheel(0, -50)
    page.wait_for_function("(width) => document.querySelector('.picture').clientWidth > 1.1 * width", arg=fitted)
    press(page, "p")
    for corner in [(5, 60), (45, 60), (45, 100), (5, 100), (5, 60)]:
        click_at(page, *corner)
    page.keyboard.type("Tennis Ball\n")
    press(page, "3", "v")
    click_at(page, 15, 45)
    press(page, "b")
    drag(page, (45, 30), (58, 30))
    press(page, "e")
    drag(page, (20, 20), (20, 21))
    drag(page, (10, 40), (50, 40))
    press(page, "z", "4", "v")
    click_at(page, 15, 45)
    press(page, "l")
    page.keyboard.type("wolf\n")
    click_at(page, 110, 55)
    press(page, "Delete")
    saved(page)

    row = stored()[0]
    assert sorted(each["label"] for each in row.edits) == ["person", "tennis_ball", "traffic_light", "wolf"]
    assert row.answer == {"tennis_ball": 3, "wolf": 4}
    masks = {each["label"]: decode_mask(each["mask"], SHAPE) for each in row.edits if "mask" in each}
    assert np.array_equal(masks["tennis_ball"], box_pixels(5, 60, 45, 100))
    assert [masks["wolf"][y, x] for x, y in [(55, 30), (55, 40), (20, 20), (30, 40)]] == [True, False, False, True]


def test_mask_arithmetic_in_the_browser_matches_pycocotools(start_task, bench):
    page, rng = bench(start_task(1)[1]), np.random.default_rng(0)
    script = """async ([one, other, image]) => {
        const { decode, encode, union, subtract } = await import("/static/js/workbench/spans.js");
        const { shapeOf } = await import("/static/js/workbench/shapes.js");
        const path = new Path2D(shapeOf({ mask: one }, image).path);
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        const column = (x) => Array.from({ length: 9 }, (_, y) => pen.isPointInPath(path, x + 0.5, y + 0.5, "evenodd"));
        const masks = [union, subtract].map((operation) => encode(operation(decode(one), decode(other)), image));
        return [...masks, [0, 1, 2].map(column)];
    }"""
    for height, width, share in [(9, 7, 0), (9, 7, 1), (9, 7, 0.5), (60, 40, 0.7), (3000, 2000, 0.3)]:
        one, other = (cv2.resize(rng.random((9, 7)), (width, height)) < share for _ in range(2))
        joined, cut, drawn = page.evaluate(
            script, [encode_mask(one), encode_mask(other), {"width": width, "height": height}]
        )
        assert [joined, cut] == [encode_mask(one | other), encode_mask(one & ~other)]
        assert drawn == one[:9, :3].T.tolist()


def test_objects_are_ordered_by_keys_or_by_tapping_them(start_task, bench):
    _, desk = start_task(1, template="order")
    dog, left, right, light = (each["key"] for each in desk.first()["objects"])
    page = bench(desk)
    press(page, *"4312", "Enter", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Number at least one")
    for point in [(135, 75), (15, 15), (65, 15), (15, 15), (105, 15)]:
        click_at(page, *point)
    saved(page)
    keys = [each["key"] for each in desk.first()["objects"]]
    assert [each.answer for each in stored()[:2]] == [[right, light, left, dog], [keys[3], keys[2], keys[1]]]


def test_a_tablet_ranks_pinches_and_paints_by_touch(start_task, bench):
    page = bench(start_task(1)[1], device=TABLET)
    session, fitted = page.context.new_cdp_session(page), page.locator(".picture").bounding_box()["width"]

    def touch(*frames):
        for kind, points in [
            ("touchStart", frames[0]),
            *(("touchMove", each) for each in frames[1:]),
            ("touchEnd", []),
        ]:
            fingers = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(points)]
            if kind == "touchEnd":  # A finger that lifts in motion flings, and the next tap would only stop the fling.
                page.wait_for_timeout(200)
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    page.get_by_role("button", name="Brush").tap()
    x, y = on_screen(page, 80, 60)
    touch(*([(x - reach, y), (x + reach, y)] for reach in (50, 75, 100)))
    assert page.locator(".picture").bounding_box()["width"] == pytest.approx(2 * fitted, rel=0.02)
    assert on_screen(page, 80, 60) == pytest.approx((x, y), abs=3)
    expect(page.get_by_label("Label")).to_be_hidden()
    touch([on_screen(page, 92, 70)], [on_screen(page, 110, 70)])
    page.get_by_label("Label").fill("stick")
    page.get_by_role("button", name="Add object").tap()
    for label in ("dog: 4", "person: 3", "stick: 2", "traffic light: 0, ignore"):
        page.get_by_label(label).tap()
    page.get_by_role("button", name="Done").tap()
    saved(page)
    assert (stored()[0].state, stored()[0].answer) == ("done", ranks(4, 3, 0) | {"stick": 2})
    assert decode_mask(stored()[0].edits[-1]["mask"], SHAPE)[70, 92:110].all()


def test_a_researcher_sees_each_annotators_objects_and_settles_them(start_task, bench, researcher):
    task, one, two = start_task()
    sheet = one.answer()
    dog, *others = sheet["objects"]
    two.answer({"person": 3, "traffic_light": 1}, objects=others, flag="<i>No dog</i>")
    page = bench(researcher, f"/task-images/{sheet['image']['id']}/")
    expect(page.get_by_text("Flagged by annotator-2: <i>No dog</i>")).to_be_visible()
    expect(page.locator(".said.differs")).to_have_text("annotator-1 4annotator-2 absent")
    page.get_by_label("Whose objects").select_option(label="annotator-2's objects")
    expect(page.locator(".masks path")).to_have_count(3)
    click_at(page, 5, 110)
    press(page, "Delete", "Enter")
    page.wait_for_url(f"**{task.get_absolute_url()}")
    assert frozen(researcher, task).entries.get().answer == {"person": 3, "traffic_light": 1}
    assert dog["key"] in map(str, task.pinned_objects().values_list("pk", flat=True))
    assert Assignment.objects.get(pk=sheet["id"]).answer == ranks()


@pytest.mark.parametrize("device", [PHONE | {"device_scale_factor": 1}, DESKTOP], ids=["phone", "desktop"])
def test_no_page_scrolls_sideways(start_task, bench, researcher, device):
    task, one, two = start_task()
    entry = one.answer()["image"]["id"]
    two.answer(ranks(dog=1))
    page = bench(researcher, f"/task-images/{entry}/", device=device)
    expect(page.get_by_role("button", name="Settle")).to_be_in_viewport(ratio=1)
    site, truth = page.url.partition("/task-images")[0], frozen(researcher, task)
    for path in (task.get_absolute_url(), truth.get_absolute_url(), "/projects/lab/tasks/"):
        page.goto(site + path)
        assert not scrolls_sideways(page)
