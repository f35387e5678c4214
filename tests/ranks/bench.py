"""Working the workbench in a browser."""

from playwright.sync_api import expect

from foveal.annotations.ranks.models import Assignment
from tests.ranks.desk import SHAPE


def showing(page):
    expect(page.locator(".picture img")).to_be_visible()


def saved(page):
    expect(page.locator("[data-part=saving]")).to_have_text("Saved")


def stored():
    return list(Assignment.objects.order_by("pk"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def on_screen(page, x, y):
    box = page.locator(".picture").bounding_box()
    return box["x"] + x * box["width"] / SHAPE[1], box["y"] + y * box["height"] / SHAPE[0]


def click_at(page, x, y):
    page.mouse.click(*on_screen(page, x, y))


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=3)
    page.mouse.up()
