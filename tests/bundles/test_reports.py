import pytest
from playwright.sync_api import expect

from foveal.evaluation.models import Run
from tests.bundles.test_repeating import CASES, boxes  # noqa: F401
from tests.harness.browser import PHONE, scrolls_sideways
from tests.samples import downloaded

AWKWARD = "</script><b>Tom & “Jerry”</b>"


@pytest.fixture
def reports(boxes, launch, researcher, tmp_path):  # noqa: F811
    """Each kind's page and its saved report. They are made first, since Django will not query beside a browser."""
    boxes.name, boxes.description = AWKWARD, "Boxes by <i>nobody</i>."
    boxes.save()
    made = {}
    for kind, (methods, parameters) in CASES.items():
        run = launch(kind, boxes, methods, **parameters)
        (path := tmp_path / f"{kind}.html").write_bytes(
            downloaded(researcher.get(f"/runs/{run.pk}/export/report.html"))
        )
        made[kind] = researcher.get(run.get_absolute_url()).text, path
    return made


def test_a_report_shows_all_that_the_dashboard_does_and_asks_for_nothing(reports, windows):
    for dashboard, path in reports.values():
        page, asked = windows.open(device=PHONE), []
        page.on("request", lambda request: asked.append(request.url))  # noqa: B023
        page.goto(path.as_uri())
        expect(page.locator(".chart .main-svg:first-child")).to_have_count(dashboard.count('class="card chart"'))
        assert page.locator("table").count() == dashboard.count("<table")
        widths = page.locator("img").evaluate_all("images => images.map((each) => each.naturalWidth)")
        assert (len(widths), all(widths)) == (dashboard.partition("<main")[2].count("<img"), True)
        expect(page.locator("#methods")).to_contain_text(AWKWARD)
        expect(page.locator("#methods")).to_contain_text("Data: Boxes by <i>nobody</i>.")
        assert page.locator("a[href], button, [name=csrfmiddlewaretoken]").count() == 0
        assert not scrolls_sideways(page)
        assert [url for url in asked if not url.startswith("data:")] == [path.as_uri()]


def test_the_methods_paragraph_says_what_was_done_and_credits_only_what_was_used(boxes, launch, researcher):  # noqa: F811
    run = launch("saliency", boxes, ["itti", "centre"], grid=[4, 6])
    text = downloaded(researcher.get(f"/api/runs/{run.pk}/export/methods.txt")).decode()
    for part in (
        "on 6 images of the dataset “boxes”, in 6 independent groups",
        "say nothing about people",
        "288 valid clicks, 288 of them simulated",
        "The method was itti. The baseline was centre.",
        "grid = 4/6",
        f"numpy {run.versions['numpy']}",
        "Seychell",
        "Itti, Koch and Niebur, IEEE",
    ):
        assert part in text
    assert "Hou and Zhang" not in text


def test_only_researchers_of_the_project_get_them_and_only_once_the_run_has_ended(boxes, launch, member):  # noqa: F811
    run = launch("saliency", boxes, ["centre"])
    paths = [f"/runs/{run.pk}/export/{name}" for name in ("report.html", "bundle.zip", "methods.txt")]
    for role, status in (("researcher", 200), ("annotator", 403), (None, 404)):
        assert [member(role).get(path).status_code for path in paths] == [status] * 3
    Run.objects.update(summary={})
    assert [member("researcher").get(path).status_code for path in paths] == [400] * 3
