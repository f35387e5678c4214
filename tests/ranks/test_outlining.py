"""The wand and SAM. Real SAM workers are tested in tests/models."""

import numpy as np
import pytest
from playwright.sync_api import expect

from foveal.annotations import proposals
from foveal.vision.masks import decode_mask
from foveal.vision.selection import select_object
from tests.ranks.bench import click_at, drag, press, saved, stored
from tests.ranks.desk import SHAPE, box_mask, box_pixels, post
from tests.samples import square_corner


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize(
    "levels", [np.uint8([40, 200, 120]), np.uint16([3000, 600, 1200])], ids=["picture", "distances"]
)
def test_depth_parts_two_objects_of_one_colour(levels):
    image, regions = np.full((360, 640, 3), 90, np.uint8), np.zeros((360, 640), int)
    regions[100:260, 160:320], regions[120:280, 320:480] = 1, 2
    image[regions == 1], image[regions == 2] = (200, 40, 40), (206, 44, 40)
    assert iou(select_object(image, (240, 180), levels[regions]), regions == 1) > 0.95
    assert iou(select_object(image, (240, 180)), regions > 0) > 0.95


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 5), (37, 53), (1500, 2000)])
@pytest.mark.parametrize("spread", [1, 256])
def test_a_corner_of_any_image_can_be_clicked(shape, spread):
    image = np.random.default_rng(0).integers(spread, size=(*shape, 3), dtype=np.uint8)
    for depth in (None, image[..., 0], np.zeros(shape, np.uint16)):
        mask = select_object(image, shape[::-1], depth)
        assert mask.shape == shape
        assert mask[-1, -1]


def test_the_wand_proposes_an_object_with_no_worker(start_task, bench):
    _, desk = start_task(1)
    page, (x, y) = bench(desk), square_corner(0)
    press(page, "m")
    expect(page.locator(".hint")).to_contain_text("need a worker")
    press(page, "w")
    click_at(page, x + 10, y + 10)
    page.get_by_label("Label").fill("square")
    press(page, "Enter")
    saved(page)
    assert iou(decode_mask(stored()[0].edits[-1]["mask"], SHAPE), box_pixels(x, y, x + 20, y + 20)) > 0.8
    outside = post(desk.client, f"task-images/{stored()[0].entry_id}/select", x=161, y=0)
    assert (outside.status_code, outside.json()) == (400, {"detail": "The point must lie within the image."})


def test_sam_takes_a_box_and_corrections_and_undo_takes_one_back(start_task, bench, monkeypatch):
    prompts, ready = [], iter([False, True])

    def propose(image, points, box):
        prompts.append((np.round(box).tolist(), [(round(x), round(y), on) for x, y, on in points]))
        return proposals.Proposal(box_mask(20, 60, 40 + len(prompts), 100), 0.9) if len(prompts) > 1 else None

    monkeypatch.setattr(proposals, "why_unavailable", lambda: "")
    monkeypatch.setattr(proposals, "prepare_image", lambda image: next(ready))
    monkeypatch.setattr(proposals, "propose_mask", propose)
    page = bench(start_task(1)[1])
    press(page, "m")
    expect(page.locator(".hint")).to_contain_text("drag a box")
    held = []
    page.route("**/propose", lambda route: held.append(route), times=1)
    with page.expect_request("**/propose"):
        drag(page, (20, 60), (50, 100))
    expect(page.locator(".hint")).to_contain_text("outlining")
    expect(page.locator(".sketch")).not_to_have_attribute("d", "")
    held[0].continue_()
    click_at(page, 30, 70)
    click_at(page, 48, 90)
    expect(page.locator(".draft[d*='44 ']")).to_be_attached()
    expect(page.locator(".sketch")).to_have_attribute("d", "")
    press(page, "z", "l")
    page.keyboard.type("cat\n")
    saved(page)
    assert prompts[-1] == ([20, 60, 50, 100], [(30, 70, False), (48, 90, True)])
    assert stored()[0].edits[-1]["mask"] == box_mask(20, 60, 43, 100)
