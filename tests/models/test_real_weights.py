"""COCO photos from upload to dashboard, with real DETR, SAM, DINOv2 and dlib."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect
from pycocotools.coco import COCO
from pycocotools.mask import iou

from tests.harness.browser import PHONE, scrolls_sideways
from tests.harness.programs import SHARED, wait_until
from tests.models.checkpoints import real_variables

pytestmark = [pytest.mark.shared, pytest.mark.sqlite]

FACES, STREET, NOTHING = "000000329323", "000000252219", "000000226111"


def launch(site, kind, methods=None, **parameters):
    request = {"dataset": 1, "kind": kind, "parameters": parameters} | ({"methods": methods} if methods else {})
    path = f"runs/{site.api('POST', 'runs', json=request).json()['id']}"
    wait_until(lambda: site.sql("SELECT count(*) FROM workers_job WHERE state = 'running'") == [(0,)], 1800)
    return site.api("GET", path).json()


def details(site, method):
    rows = site.sql(
        "SELECT path, detail FROM evaluation_result JOIN datasets_image ON image_id = datasets_image.id "
        f"JOIN evaluation_configuration c ON configuration_id = c.id WHERE method = '{method}' AND object_id IS NULL"
    )
    return {path: json.loads(detail) for path, detail in rows}


def people_ious(detected):
    """Each detected person against the COCO person whom it overlaps most, however little.

    COCO outlines only some people of a crowd. As in its own evaluation, an unmatched mask inside the rest is left out.
    """
    coco = COCO(SHARED / "data/coco/annotations/instances.json")
    for name in (FACES, STREET):
        people = [each for each in coco.imgToAnns[int(name)] if each["category_id"] == 1]
        known, is_crowd = [coco.annToRLE(each) for each in people], np.array([each["iscrowd"] for each in people], bool)
        masks = [known[0] | {"counts": counts} for label, counts, _ in detected[name]["objects"] if label == "person"]
        for row in iou(masks, known, is_crowd.tolist()):
            if (best := row[~is_crowd].max()) >= 0.5 or row[is_crowd].max(initial=0) < 0.5:
                yield best


def test_photos_go_from_upload_to_dashboard(embedded, windows):
    site = embedded
    site.environment |= real_variables()
    site.serve()
    files = [
        ("files", (f"{name}.jpg", (SHARED / f"data/coco/images/{name}.jpg").read_bytes()))
        for name in (FACES, STREET, NOTHING)
    ]
    upload = site.api("POST", "imports", data={"project": "default", "name": "photos"}, files=files).json()
    site.finished(f"imports/{upload['id']}")

    refused = launch(site, "segment", labels="person, unicorn")
    assert "knows only its own labels, and not unicorn" in refused["job"]["error"]

    segment = launch(site, "segment")
    assert (segment["job"]["error"], segment["job"]["failures"]) == ("", [])
    detected = details(site, "detect")
    ious = list(people_ious(detected))
    print(f"Mean IoU of {len(ious)} detected people: {np.mean(ious):.3f}")
    assert len(ious) >= 10
    assert np.mean(ious) >= 0.7
    assert detected[NOTHING]["objects"] == []

    ranking = launch(site, "roi-rank", ["clip", "face"], merge_labels=False)
    assert (ranking["job"]["error"], ranking["job"]["failures"]) == ("", [])
    by_face = details(site, "face")
    assert (by_face[FACES]["ranks"]["face"], by_face[STREET]["note"]) == (4, "No face")
    tops = dict(site.sql("SELECT id, json_extract(box, '$[1]') FROM datasets_imageobject"))
    [(truth,)] = site.sql(
        "SELECT truth FROM evaluation_runimage JOIN datasets_image ON image_id = datasets_image.id "
        f"WHERE run_id = {ranking['id']} AND path = '{FACES}'"
    )
    ranked = zip(json.loads(truth)["candidates"], by_face[FACES]["candidate_ranks"], strict=True)
    # Both faces end above y = 140.
    assert {rank for candidate, rank in ranked if tops[candidate["objects"][0]] > 200} == {1}
    assert max(details(site, "clip")[STREET]["ranks"].values()) == 4

    page = windows.open(site.sign_in_link(), PHONE)
    page.goto(f"{site.url}/runs/{segment['id']}/")
    expect(page.get_by_role("heading", name="saved as")).to_be_visible()
    expect(page.locator(".plot .bars")).to_be_visible()
    assert not scrolls_sideways(page)
    page.get_by_role("link", name=NOTHING).click()
    expect(page.get_by_text("Nothing was found in this image")).to_be_visible()
    page.goto(f"{site.url}/runs/{ranking['id']}/")
    expect(page.get_by_role("link", name=FACES).first).to_be_visible()
