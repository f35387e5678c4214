import pytest

from foveal.platform.errors import FovealError
from tests.clicks.crowd import Visitor, counts
from tests.samples import csv_rows, downloaded

PROLIFIC = {"recruiter": "prolific", "completion_code": "DONE", "no_consent_code": "NO", "failed_code": "FAIL"}
LINK = "?PROLIFIC_PID=abc&STUDY_ID=s1&SESSION_ID=n1"
FINISH = "https://app.prolific.com/submissions/complete?cc="


def test_prolific_has_a_code_for_each_outcome(open_study):
    study = open_study(**PROLIFIC, attention_checks=1)
    assert Visitor(study, LINK).finish()["url"] == FINISH + "DONE"
    assert Visitor(study).post(f"{study.participant_path}/decline")["url"] == FINISH + "NO"
    assert Visitor(study, "?PROLIFIC_PID=idle").finish(x=150, y=20)["url"] == FINISH + "FAIL"
    assert sum(counts(study, "valid")) == sum(counts(study, "taken")) == 3
    assert study.source.clicks.count() == 6


def test_recruiters_ids_are_exported_apart_from_the_clicks(open_study, researcher):
    study = open_study(**PROLIFIC)
    Visitor(study, LINK).finish()
    [row] = csv_rows(downloaded(researcher.get(f"/studies/{study.pk}/export/participants.csv")))
    assert (row["PROLIFIC_PID"], row["STUDY_ID"], row["SESSION_ID"], row["status"]) == ("abc", "s1", "n1", "finished")
    assert b"abc" not in downloaded(researcher.get(f"/studies/{study.pk}/export/clicks.csv"))


@pytest.mark.parametrize("link", ["", "?PROLIFIC_PID=", "?PROLIFIC_PID={{%25PROLIFIC_PID%25}}", "?PROLIFIC_PID=a%00"])
def test_a_link_without_the_persons_id_is_refused(open_study, link):
    assert "lacks your PROLIFIC_PID" in Visitor(open_study(**PROLIFIC), link).join()["error"]


@pytest.mark.parametrize(
    ("options", "link", "url"),
    [
        (
            {"recruiter": "sona", "completion_url": "https://x.example/c?t=1&survey_code=XXXX"},
            "?survey_code=42",
            "https://x.example/c?t=1&survey_code=42",
        ),
        (
            {"recruiter": "other", "id_parameter": "who", "completion_url": "https://x.example/{id}/end"},
            "?who=a/b%26c",
            "https://x.example/a%2Fb%26c/end",
        ),
    ],
)
def test_the_persons_id_goes_into_the_completion_url(open_study, options, link, url):
    assert Visitor(open_study(**options), link).finish()["url"] == url


def test_one_person_takes_part_once_even_from_another_browser(open_study):
    study = open_study(**PROLIFIC)
    first, second = Visitor(study, LINK), Visitor(study, LINK)
    first.finish()
    assert second.join(again=True)["base"] == first.batch["base"]
    assert "error" in second.withdraw()
    assert study.participations.count() == 1


def test_a_study_may_allow_more_batches_and_then_shows_new_images(open_study):
    visitor = Visitor(study := open_study(batches_per_person=2))
    assert visitor.finish()["again"]
    visitor.join(again=True)
    assert not visitor.finish()["again"]
    assert counts(study, "valid") == [1] * 6
    assert len(set(study.source.clicks.values_list("participant"))) == 1


def test_a_device_that_is_not_allowed_takes_no_place(open_study):
    study = open_study(devices=["desktop"])
    assert "needs a desktop" in Visitor(study).join()["error"]
    assert "trials" in Visitor(study, device="desktop").join()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recruiter": "prolific"}, "codes"),
        ({"recruiter": "sona"}, "completion URL"),
        ({"recruiter": "other"}, "link parameter"),
    ],
)
def test_a_recruiter_that_is_half_set_up_is_refused(open_study, dataset, options, cause):
    with pytest.raises(FovealError, match=cause):
        open_study(**options)
    assert dataset.click_sources.count() == 1
