import re
import subprocess
import sys

import numpy as np
import requests

from tests.clicks.crowd import SHOWN, add_images
from tests.harness.programs import ROOT
from tests.platform.world import call
from tests.samples import photos, write_files


def test_the_script_in_the_docs_goes_from_photos_to_pandas(embedded, tmp_path):
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    embedded.serve()
    token = embedded.session.headers["Authorization"].split()[1]
    command = [sys.executable, "-c", script, embedded.url, write_files(tmp_path / "photos", photos(3))]
    running = subprocess.Popen(command, env={"FOVEAL_TOKEN": token}, stdout=subprocess.PIPE, text=True)
    embedded.processes.append(running)
    link = running.stdout.readline().split()[-1]
    for number, points in enumerate(np.random.default_rng(0).integers(20, 100, (20, 3, 2)).tolist()):
        base = requests.post(f"{link}/join", json={"browser_key": f"{number:016}", "device": "phone"}).json()["base"]
        for position, (x, y) in enumerate(points):
            assert requests.post(f"{embedded.url}{base}/answer", json=SHOWN | {"position": position, "x": x, "y": y}).ok
    printed = running.communicate(timeout=300)[0].splitlines()
    assert (running.returncode, printed[0]) == (0, "60 clicks")
    summary = embedded.api("GET", "runs/1/export/summary.json").json()
    expected = {row["method"]: round(row["value"], 3) for row in summary if row["metric"] == "spearman"}
    assert {method: float(mean) for method, mean in map(str.split, printed[2:])} == expected
    assert expected.keys() == {"sara", "itti"}


def test_lists_come_in_pages_and_can_be_narrowed(dataset, project, researcher):
    large = add_images(project.datasets.create(name="large"), [230])
    url, sizes, ids = f"/api/images?dataset={large.pk}", [], []
    while url:
        page = researcher.get(url).json()
        url, sizes, ids = page["next"], [*sizes, len(page["results"])], ids + [each["id"] for each in page["results"]]
    assert (sizes, ids) == ([100, 100, 30], sorted(large.images.values_list("pk", flat=True)))
    assert len(call(researcher, "get", "images", project="lab", page_size=500)["results"]) == 236
    assert call(researcher, "get", "images", project="elsewhere")["count"] == 0
    assert list(researcher.get("/api/images?dataset=large").json()) == ["dataset"]


def test_every_list_is_paginated(researcher):
    paths = researcher.get("/api/schema?format=json").json()["paths"]
    bodies = {path: each["get"]["responses"]["200"].get("content", {}) for path, each in paths.items() if "get" in each}
    schemas = {path: body.get("application/json", {}).get("schema", {}) for path, body in bodies.items()}
    assert [path for path, schema in schemas.items() if schema.get("type") == "array"] == []
    assert sum("Paginated" in schema.get("$ref", "") for schema in schemas.values()) > 15


def test_a_dataset_is_browsed_changed_and_deleted(dataset, project, researcher, member):
    [image] = call(researcher, "get", f"datasets/{dataset.pk}/images", search="books_no/2")["results"]
    assert researcher.get(image["picture"])["Content-Type"] == "image/jpeg"
    assert [each["area"] for each in call(researcher, "get", f"images/{image['id']}/objects")["results"]] == [30 * 30]
    project.datasets.create(name="taken")
    path = f"/api/datasets/{dataset.pk}"
    assert "Another dataset" in researcher.patch(path, {"name": "taken"}, "application/json").json()["detail"]
    changed = call(researcher, "patch", f"datasets/{dataset.pk}", description="Mugs")
    assert (changed["name"], changed["description"]) == ("sample", "Mugs")
    assert [client.delete(path).status_code for client in (researcher, member("owner"))] == [403, 204]
    assert project.datasets.get().name == "taken"


def test_what_the_catalogue_offers_can_be_launched(dataset, researcher):
    kind = call(researcher, "get", f"datasets/{dataset.pk}/kinds")["saliency"]
    parameters = {name: kind["parameters"][name]["default"] for name in kind["methods"]["sara"]["parameters"]}
    run = call(researcher, "post", "runs", dataset=dataset.pk, kind="saliency", methods=["sara"], parameters=parameters)
    assert parameters
    assert parameters.items() <= run["parameters"].items()
    assert kind["metrics"]["spearman"]["better"] == "higher"
