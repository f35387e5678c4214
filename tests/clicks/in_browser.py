"""Taking part in a study in Chromium."""

from playwright.sync_api import expect

WAITING = "canvas[data-waiting]"


def begin(windows, url, device, **options):
    page = windows.open(url, device, **options)
    page.get_by_role("button", name="I agree").click()
    return page


def press(page, across=0.5, down=0.5, touch=False):
    """Wait for an image and press it at these shares of its size. Returns the box that it was shown in."""
    page.locator(WAITING).wait_for()
    page.wait_for_timeout(120)  # Quicker answers are flagged.
    box = page.locator(WAITING).bounding_box()
    x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
    if touch:
        page.touchscreen.tap(x, y)
    else:
        page.mouse.move(x - 5, y - 5)
        page.mouse.click(x, y)
    return box


def expect_thanks(page):
    expect(page.get_by_text("All your answers are stored")).to_be_visible()


def displayed_pixels_off(click, size, box, across, down):
    """How far a stored point is from the press, in pixels as they were displayed."""
    x, y = float(click["x"]) / size[0], float(click["y"]) / size[1]
    return max(abs(x - across) * box["width"], abs(y - down) * box["height"])
