"""Every sort of page that the demo links to."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.harness.browser import DESKTOP, PHONE, scrolls_sideways
from tests.harness.crawl import pages_of_site
from tests.harness.deployment import Deployment
from tests.harness.enlarge import BUILD_DEMO

VIOLATIONS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations.map(
    (each) => `${each.id}: ${each.nodes[0].html.slice(0, 120)}`)"""
DRAWN = "() => [...document.querySelectorAll('.chart')].every((chart) => chart.querySelector('svg'))"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("demo")) as site:
        site.run("migrate")
        site.run("shell", "-c", BUILD_DEMO)
        site.serve("--no-workers")
        browser = site.signed_in()
        kinds = dict(site.sql("SELECT id, kind FROM evaluation_run"))
        found = pages_of_site(lambda address: browser.get(site.url + address), "/projects/demo/", kinds)
        yield site, list({path: each.url for (path, _), each in reversed(found.items()) if each.page}.values())


@pytest.mark.parametrize(("device", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "dark phone"])
def test_every_page_passes_axe_fits_the_screen_and_logs_no_error(demo, windows, device, scheme):
    site, addresses = demo
    page, faults = windows.open(site.sign_in_link(), device | {"device_scale_factor": 1}, color_scheme=scheme), {}
    page.on("response", lambda response: response.status >= 400 and windows.errors.append(response.url))
    assert len(addresses) > 50
    for address in addresses:
        page.goto(site.url + address)
        page.wait_for_function(DRAWN)
        page.evaluate(AXE_SCRIPT)
        if found := page.evaluate(VIOLATIONS) + ["scrolls sideways"] * scrolls_sideways(page):
            faults[address] = found
    assert not faults, "\n".join(f"{address} {fault}" for address, found in faults.items() for fault in found)
