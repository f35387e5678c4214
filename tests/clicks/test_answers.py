import io

import PIL.Image
import pytest

from foveal.annotations.clicks.models import Click
from foveal.annotations.clicks.studies import change_study, set_state
from tests.clicks.crowd import Visitor, counts
from tests.samples import csv_rows, downloaded, encoded, picture


@pytest.fixture
def visitor(open_study):
    visitor = Visitor(open_study())
    visitor.join()
    return visitor


def test_a_repeated_request_stores_one_answer(visitor):
    assert visitor.answer(0, x=5) == visitor.answer(0, x=99) == {"ending": None}
    assert [click.x for click in Click.objects.filter(source=visitor.study.source)] == [5]
    assert sum(counts(visitor.study, "valid")) == 1


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"x": 320}, "outside the image"),
        ({"y": 180.5}, "outside the image"),
        ({"x": -1}, "x must be"),
        ({"x": "3"}, "x must be"),
        ({"time_ms": None}, "time_ms must be"),
        ({"path": [1, 2]}, "flat list"),
        ({"path": [1, 2, "3"]}, "only numbers"),
        ({"path": [1, 2, 3] * 2001}, "at most 2,000"),
    ],
)
def test_a_bad_answer_is_refused_and_can_be_given_again(visitor, sent, cause):
    assert cause in visitor.answer(0, **sent)["error"]
    assert not visitor.study.source.clicks.exists()
    assert visitor.answer(0) == {"ending": None}


def test_the_code_comes_only_with_the_last_answer_whatever_their_order(visitor):
    assert visitor.answer(2)["ending"] is visitor.answer(0)["ending"] is visitor.join()["ending"] is None
    assert visitor.batch["answered"] == [2, 0]
    assert visitor.answer(1)["ending"]["code"] == visitor.study.participations.get().label


def test_a_batch_can_be_finished_after_the_study_closes(visitor):
    set_state(visitor.study, "closed")
    assert visitor.finish()["code"]
    assert "closed" in Visitor(visitor.study).join()["error"]


def test_cleaning_flags_clicks_and_its_rules_can_change_afterwards(visitor, researcher):
    for position, time_ms in enumerate([99, 100, 50_001]):
        visitor.answer(position, time_ms=time_ms)

    def left_out():
        return [
            row["left_out"]
            for row in csv_rows(downloaded(researcher.get(f"/studies/{visitor.study.pk}/export/clicks.csv")))
        ]

    assert left_out() == ["too fast", "", "too slow"]
    assert sum(counts(visitor.study, "taken")) == 1
    assert "left out: 1 too fast, 1 too slow" in researcher.get(f"/studies/{visitor.study.pk}/analysis/").text
    change_study(visitor.study, fastest_ms=50, slowest_ms=60_000)
    assert left_out() == ["", "", ""]
    assert sum(counts(visitor.study, "taken")) == sum(counts(visitor.study, "valid")) == 3


def test_a_participant_reaches_only_the_images_of_their_batch(visitor, open_study):
    base, other = visitor.batch["base"], open_study(name="Other")
    assert visitor.client.get(f"{base}/image/2").status_code == 200
    for path in (
        f"{base}/image/3",
        f"{base}/separator/0",
        f"{base}x/image/0",
        base.replace(visitor.study.key, other.key) + "/image/0",
    ):
        assert visitor.client.get(path).status_code == 404
    assert visitor.client.get(f"/images/{other.dataset.images.first().pk}/display.jpg").status_code == 302
    assert not visitor.client.cookies


def test_images_reach_participants_without_exif(import_files, open_study):
    exif = PIL.Image.Exif()
    exif.get_ifd(0x8825)[1], exif[0x010F] = "N", "Camera maker"
    dataset = import_files({"a.jpg": encoded(picture(), "JPEG", exif=exif, comment="private")}, "located").dataset
    visitor = Visitor(open_study(dataset))
    content = visitor.client.get(visitor.join()["trials"][0]["url"]).content
    assert not PIL.Image.open(io.BytesIO(content)).getexif()
    assert b"private" not in content


def test_withdrawing_erases_the_person_and_frees_their_places(visitor):
    visitor.answer(0)
    assert "browser in which you began" in visitor.post(f"{visitor.batch['base']}/withdraw", browser_key="x")["error"]
    assert visitor.withdraw() == {}
    visitor.study.refresh_from_db()
    assert (visitor.study.participations.count(), visitor.study.source.clicks.count(), visitor.study.withdrawn) == (
        0,
        0,
        1,
    )
    assert counts(visitor.study, "taken") == [0] * 6
    assert "no longer exists" in visitor.answer(1)["error"]
