"""What a researcher does in the browser, by links and buttons alone."""

from playwright.sync_api import expect

RUN_MS = 300_000


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def push(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page, bar, name):
    page.get_by_role("navigation", name=bar).get_by_role("link", name=name).click()


def upload(page, name, files):
    """From the project's home page to the new dataset's."""
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("Dataset", exact=True).fill(name)
    page.get_by_label("Files").set_input_files(sorted(files))
    push(page, "Upload")
    page.get_by_role("button", name="Import").click()
    follow(page, "Open the dataset")


def open_study(page, name, *, simulated=False):
    """From a dataset's page. Returns the participants' link."""
    open_tab(page, "Dataset", "Studies")
    follow(page, "New study")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_text("Recruitment", exact=True).click()
    page.get_by_label("A script will make the clicks").set_checked(simulated)
    push(page, "Create study")
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    return page.get_by_label("Participant link").input_value()


def launch(page, *methods):
    """Submit the launch form, with only these methods if any are named, and wait for the dashboard."""
    for box in page.locator("[name=methods]").all() if methods else ():
        box.set_checked(box.get_attribute("value") in methods)
    push(page, "Launch")
    expect(page.locator("#images").or_(page.get_by_role("alert"))).to_be_visible(timeout=RUN_MS)
    assert page.get_by_role("alert").all_inner_texts() == []


def saved(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path().read_bytes()


def download(page, name):
    """From the page's Download menu."""
    (menu := page.get_by_text("Download", exact=True)).click()
    content = saved(page, page.get_by_role("link", name=name, exact=True))
    menu.click()
    return content
