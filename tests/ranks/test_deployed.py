"""Annotation on a real server, with real workers."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import requests
from playwright.sync_api import expect
from sklearn.metrics import f1_score

from tests.harness.programs import SHARED, free_port
from tests.ranks.bench import press, showing
from tests.samples import photos, write_files

ENROL = """
from foveal.platform.models import ApiToken, Project, User
for name in {names!r}:
    user = User.objects.create(username=name)
    user.memberships.create(project=Project.objects.get(), role="annotator")
    print(ApiToken.issue(user=user))
"""


def enrol(site, names):
    return dict(zip(names, site.run("shell", "-v", "0", "-c", ENROL.format(names=names)).stdout.split(), strict=True))


def test_annotators_working_at_once_are_never_over_assigned_and_never_overwrite_each_other(deployment, tmp_path):
    """Two servers share the database, and each annotator works in a window on both."""
    site, names = deployment, ["a", "b", "c", "d"]
    site.run("import", write_files(tmp_path / "photos", photos(24, (8, 6))), "--name", "photos")
    tokens, urls = enrol(site, names), []
    for port in (site.port, free_port()):
        site.start("serve", "--port", port, "--no-workers")
        urls.append(f"http://127.0.0.1:{port}/api")
    task = site.api("POST", "tasks", json={"dataset": 1, "annotators": names, "per_image": 2}).json()["id"]
    start = Barrier(len(names) * len(urls))

    def annotate(name, url):
        accepted, session = [], requests.Session()
        session.headers["Authorization"] = f"Bearer {tokens[name]}"
        start.wait()
        while held := session.post(f"{url}/assignments/claim", json={"task": task}).json()["assignments"]:
            sheet, label = held[0], f"{name}{urls.index(url)}"
            drawn = {"objects": [{"key": "new-1", "label": label, "mask": "0`1"}], "answer": {label: 4}}
            response = session.put(f"{url}/assignments/{sheet['id']}", json=drawn | {"revision": 0, "state": "done"})
            assert response.status_code in (200, 409), response.text
            accepted += [(sheet["id"], label)] * response.ok
        return accepted

    with ThreadPoolExecutor(start.parties) as pool:
        windows = [pool.submit(annotate, name, url) for name in names for url in urls]
        accepted = sorted(each for window in windows for each in window.result())
    rows = site.sql("SELECT id, CAST(answer AS TEXT), entry_id FROM ranks_assignment ORDER BY id")
    assert [(pk, *json.loads(answer)) for pk, answer, _ in rows] == accepted
    assert list(Counter(entry for *_, entry in rows).values()) == [2] * 24
    assert set(site.sql("SELECT holders, answered FROM ranks_taskimage")) == {(2, 2)}
    assert site.api("POST", f"tasks/{task}/freeze", json={"name": "v1"}).json()["provenance"]["unsettled"] == 24
    assert site.api("GET", f"tasks/{task}").json()["complete"] == 24


def coco_labels():
    """The categories of each image that has any, read from COCO's own file, in the order that they are shown."""
    coco = json.loads((SHARED / "data/coco/annotations/instances.json").read_bytes())
    names = {each["id"]: each["name"].replace(" ", "_") for each in coco["categories"]}
    stems = {each["id"]: each["file_name"].removesuffix(".jpg") for each in coco["images"]}
    labels = {}
    for each in coco["annotations"]:
        labels.setdefault(stems[each["image_id"]], set()).add(names[each["category_id"]])
    return {stem: sorted(labels[stem]) for stem in sorted(labels)}


@pytest.mark.shared
def test_from_coco_through_two_annotators_and_a_settlement_to_f1(embedded, windows, tmp_path):
    site, labels = embedded, coco_labels()
    site.run("import", SHARED / "data/coco", "--name", "coco")
    enrol(site, ["first", "second"])
    site.serve()
    researcher = windows.open(site.sign_in_link())
    researcher.goto(f"{site.url}/datasets/1/tasks/new/")
    researcher.get_by_label("first", exact=True).check()
    researcher.get_by_label("second", exact=True).check()
    researcher.get_by_label("Annotators may add").uncheck()
    researcher.get_by_role("button", name="Create task").click()
    researcher.wait_for_url("**/tasks/1/")

    images = dict(list(labels.items())[:8])
    truth = {(stem, label): (len(label) + at) % 5 for at, stem in enumerate(images) for label in images[stem]}
    disputed = list(truth)[-1]
    for name, own_rank in [("first", 4), ("second", 1)]:
        page = windows.open(site.sign_in_link(name))
        page.goto(f"{site.url}/tasks/1/annotate/")
        for stem, shown in images.items():
            showing(page)
            expect(page.locator(".rows li")).to_have_count(len(shown))
            press(page, *(str((truth | {disputed: own_rank})[stem, label]) for label in shown), "Enter")
        expect(page.locator("[data-part=count]")).to_have_text(f"8 done · {len(labels) - 8} left")

    researcher.reload()
    expect(researcher.get_by_role("link", name="To settle (1)")).to_be_visible()
    researcher.get_by_role("link", name="Settle disagreements").click()
    expect(researcher.locator(".rows [aria-current] .said")).to_have_text("first 4second 1")
    truth[disputed] = 2
    press(researcher, "2", "Enter")
    researcher.get_by_label("Name of this version").fill("agreed")
    researcher.get_by_role("button", name="Freeze").click()

    guessed = {pair: rank if at % 3 else 1 + at % 4 for at, (pair, rank) in enumerate(truth.items())} | {disputed: 2}
    upload = {stem: {label: guessed[stem, label] for label in shown} for stem, shown in images.items()}
    researcher.get_by_role("link", name="Score predictions").click()
    researcher.get_by_label("Predictions").set_input_files(
        write_files(tmp_path, {"mine.json": json.dumps(upload)}) / "mine.json"
    )
    researcher.get_by_role("button", name="Score").click()

    pairs = [(truth[pair], guessed[pair]) for pair in truth if truth[pair] and guessed[pair]]
    macro = f1_score(*zip(*pairs, strict=True), labels=[1, 2, 3, 4], average=None, zero_division=0) @ [1, 2, 3, 4] / 10
    micro = 2 * sum(true for true, guess in pairs if true == guess) / sum(map(sum, pairs))
    assert 0 < macro < 1
    cells = researcher.locator("#agreement tr", has=researcher.locator("th", has_text="mine")).locator("td a")
    expect(cells.nth(0)).to_have_text(f"{macro:.3f}")
    expect(cells.nth(1)).to_have_text(f"{micro:.3f}")
