import cv2
import numpy as np
import pytest

from foveal.annotations.clicks.forms import StudyForm
from foveal.annotations.clicks.models import Click
from foveal.platform.bulk import insert_rows
from tests.clicks.crowd import Visitor
from tests.samples import csv_rows, downloaded, photos


def patch(client, study, **options):
    return client.patch(f"/api/studies/{study.pk}", options, content_type="application/json")


def test_a_study_is_created_opened_paused_and_closed_through_the_api(researcher, dataset):
    created = researcher.post(
        "/api/studies", {"dataset": dataset.pk, "name": "API"}, content_type="application/json"
    ).json()
    study = dataset.studies.get()
    assert (created["state"], created["batch_size"], created["progress"]["images"]) == ("draft", 10, 6)
    for state, reply in [("paused", "paused"), ("closed", "closed")]:
        patch(researcher, study, state=state)
        assert reply in Visitor(study).join()["error"]
    patch(researcher, study, state="open")
    assert Visitor(study).finish()
    assert researcher.delete(f"/api/studies/{study.pk}").status_code == 400


def test_settings_that_give_clicks_their_meaning_lock_once_someone_has_begun(researcher, open_study):
    study = open_study()
    assert patch(researcher, study, prompt="Tap").status_code == 200
    Visitor(study).join()
    assert "prompt cannot change" in patch(researcher, study, prompt="Other").json()["detail"]

    form = StudyForm(study)
    posted = {field.name: field.value() for field in form if field.value() is not None} | {
        "prompt": "Other",
        "target_clicks": 7,
    }
    assert researcher.post(f"/studies/{study.pk}/settings/", posted).status_code == 302
    study.refresh_from_db()
    assert (study.prompt, study.target_clicks) == ("Tap", 7)


@pytest.mark.parametrize(
    "options", [{"completion_url": "javascript:alert(1)"}, {"batch_size": 0}, {"devices": []}, {"fastest_ms": 10**6}]
)
def test_bad_settings_are_refused(researcher, open_study, options):
    assert patch(researcher, open_study(), **options).status_code == 400


def test_a_study_may_use_its_own_separators(open_study, import_files):
    visitor = Visitor(open_study(separators=import_files(photos(2), "separators").dataset))
    assert [visitor.client.get(url).status_code for url in visitor.join()["separators"]] == [200, 200]


def test_the_qr_code_holds_the_link(researcher, open_study):
    study = open_study()
    image = cv2.imdecode(
        np.frombuffer(researcher.get(f"/studies/{study.pk}/qr.png").content, np.uint8), cv2.IMREAD_GRAYSCALE
    )
    assert cv2.QRCodeDetector().detectAndDecode(image)[0] == f"http://testserver{study.participant_path}"


def test_the_live_page_and_analysis_describe_the_crowd(researcher, open_study):
    study = open_study(batch_size=6, target_clicks=10)
    for _ in range(5):
        Visitor(study).finish(x=80, y=90)
    Visitor(study, device="desktop").join()
    progress = researcher.get(f"/studies/{study.pk}/").context["progress"]
    assert (progress.began, progress.finished, progress.active, progress.participants_needed) == (6, 5, 1, 5)
    analysis = researcher.get(f"/studies/{study.pk}/analysis/").context
    assert analysis["centre"] == pytest.approx({"across": 0.25, "down": 0.5})
    assert analysis["split_half"] == pytest.approx(1)
    assert analysis["devices"].traces[0]["y"] == [1, 5]
    assert (analysis["times"].traces[0]["x"], analysis["times"].traces[0]["y"]) == ([0.875], [30])
    assert study.participations.first().label in researcher.get(f"/studies/{study.pk}/participants/").text


def test_a_large_export_is_streamed_in_plain_columns_that_excel_reads(researcher, open_study, dataset):
    study = open_study(name="=Étude()")
    Visitor(study).finish(path=[1, 2, 30, 4.5, 5, 60])
    image = dataset.images.first()
    insert_rows(Click, ["source_id", "image_id", "x", "y"], [(study.source_id, image.pk, 1.5, 2)] * 25_000)
    response = researcher.get(f"/studies/{study.pk}/export/clicks.csv")
    pieces = list(response.streaming_content)
    rows = csv_rows(b"".join(pieces))
    assert pieces[0].startswith(b"\xef\xbb\xbfimage,x,y,")
    assert len(pieces) > 10
    assert (len(rows), rows[-1]["x"], rows[-1]["source"]) == (25_003, "1.5", "'=Étude()")
    path = csv_rows(downloaded(researcher.get(f"/studies/{study.pk}/export/cursor-paths.csv")))
    assert [(row["x"], row["y"], row["time_ms"]) for row in path[:2]] == [
        ("1.0", "2.0", "30.0"),
        ("4.5", "5.0", "60.0"),
    ]
