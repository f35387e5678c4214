"""The example in docs/adding-a-method.md, as it is written there."""

import re
import shlex
import tomllib

import pytest

from foveal.evaluation import plugins
from foveal.evaluation.boards import boards_of
from tests.benchmarking.boxes import box_dataset, box_pixels, maps_zip, values
from tests.harness.programs import ROOT
from tests.samples import cots_files, write_files

EXAMPLE = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/adding-a-method.md").read_text(), re.DOTALL))


@pytest.fixture
def install():
    """Declares the example in this process, and returns what undoes that."""
    registries = [(each, dict(each)) for each in map(vars(plugins).get, plugins.__all__) if isinstance(each, dict)]

    def remove():
        for registry, before in registries:
            registry.clear()
            registry.update(before)

    yield lambda: exec(EXAMPLE["python"], {}) or remove
    remove()


def test_an_installed_package_adds_methods_and_metrics_through_the_entry_point(embedded, tmp_path):
    project = tomllib.loads(EXAMPLE["toml"])["project"]
    ((group, points),) = project["entry-points"].items()
    package = {
        f"{points['mine']}.py": EXAMPLE["python"],
        "my_methods-1.0.dist-info/METADATA": f"Name: {project['name']}\nVersion: {project['version']}\n",
        "my_methods-1.0.dist-info/entry_points.txt": f"[{group}]\nmine = {points['mine']}\n",
    }
    embedded.environment["PYTHONPATH"] += f":{write_files(tmp_path / 'site', package)}"
    embedded.run("import", write_files(tmp_path / "cots", cots_files()), "--name", "cots")
    maps, orders = (embedded.json(*shlex.split(line)[1:]) for line in EXAMPLE["sh"].splitlines()[1:])
    assert list(maps["methods"]) == [
        *("saturation (blur=1.0)", "saturation (blur=4.0)", "variety"),
        *("sara (blur=1.0)", "sara (blur=4.0)"),
    ]
    assert len({maps["methods"][f"sara (blur={blur})"]["nss"] for blur in (1.0, 4.0)}) == 2
    assert all(0 <= each["in_top_tenth"] <= 1 for each in maps["methods"].values())
    assert orders["methods"]["reddest"]["first_iou"] > 0
    assert '"my-methods": "1.0"' in embedded.sql("SELECT CAST(versions AS TEXT) FROM evaluation_run")[0][0]


def test_a_declared_metric_is_tested_ranked_and_cannot_be_dodged(import_files, launch, install, researcher):
    boxes = box_dataset(import_files)
    install()
    run = launch("object-rank", boxes, ["reddest", "size"])
    assert values(run, "reddest")["first_iou"] == 1
    assert run.summary["comparisons"]["first_iou"][0]["other"] == "reddest"
    assert "The overlap of the two first objects." in researcher.get(run.get_absolute_url()).text
    half = maps_zip({seed: box_pixels(seed)[..., 0] for seed in range(3)})
    found = launch("saliency", boxes, ["uploaded"], upload=half).summary["estimates"]
    assert (found["mine"]["in_top_tenth"]["images"], found["human"]["in_top_tenth"]["images"]) == (6, 6)
    assert found["mine"]["in_top_tenth"]["value"] == pytest.approx((30 + 4) / 48 / 2, abs=0.03)


def test_runs_stay_readable_when_a_package_comes_or_goes(import_files, launch, install, researcher):
    boxes = box_dataset(import_files, range(2))

    def read(run):
        image = f"{run.get_absolute_url()}images/{boxes.images.first().pk}/"
        for page in (f"{run.get_absolute_url()}?metric=in_top_tenth", image, f"/datasets/{boxes.pk}/leaderboard/"):
            assert researcher.get(page).status_code == 200

    before = launch("saliency", boxes, ["sara"], centre_weight=[0, 1])
    remove = install()
    read(before)
    during = launch("saliency", boxes, ["saturation"], blur=[1, 2])
    assert boards_of(boxes)[0].estimates["sara"]["in_top_tenth"]["undefined"] == 2
    remove()
    read(during)
