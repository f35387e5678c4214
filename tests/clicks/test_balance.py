import random
from datetime import timedelta
from itertools import count, pairwise

from django.utils import timezone

from foveal.annotations.clicks.crowd.answers import read_answer, store_answer
from foveal.annotations.clicks.crowd.counts import recount
from foveal.annotations.clicks.crowd.joining import join
from foveal.annotations.clicks.studies import change_study
from foveal.platform.errors import FovealError
from tests.clicks.crowd import SHOWN, Visitor, add_images, counts


def fall_silent(study, minutes):
    study.participations.update(seen_at=timezone.now() - timedelta(minutes=minutes))


def test_a_dropouts_places_come_back_and_their_answers_still_count(open_study):
    study = open_study(target_clicks=1, batch_size=6)
    dropout = Visitor(study)
    dropout.join()
    dropout.answer(0)
    fall_silent(study, 14)
    assert "no place left" in Visitor(study).join()["error"]
    fall_silent(study, 16)
    assert Visitor(study).finish()
    assert counts(study, "valid") == counts(study, "taken") == [1, 1, 1, 1, 1, 2]

    dropout.answer(1)
    assert sum(counts(study, "valid")) == 8
    assert sum(counts(study, "taken")) == 12


def test_a_full_study_takes_back_places_from_a_pause_far_longer_than_any_finishers(open_study):
    study = open_study(target_clicks=21, batch_size=6)
    for _ in range(20):
        Visitor(study).finish()
    study.participations.update(longest_pause=60)
    (last := Visitor(study)).join()
    last.answer(0)
    study.participations.update(joined_at=timezone.now() - timedelta(minutes=10))
    fall_silent(study, 1.9)
    assert "no place left" in Visitor(study).join()["error"]
    fall_silent(study, 2.1)
    assert Visitor(study).finish()


def test_an_excluded_participant_stops_counting_until_restored(open_study, researcher):
    study = open_study(target_clicks=1, batch_size=6)
    Visitor(study).finish()
    batch = study.participations.get()
    researcher.post(f"/participants/{batch.pk}/exclude/")
    assert counts(study, "taken") == counts(study, "valid") == [0] * 6
    assert set(batch.clicks.values_list("flag", flat=True)) == {"participant excluded"}
    assert researcher.post(f"/api/participants/{batch.pk}/restore").json()["status"] == "finished"
    assert counts(study, "taken") == counts(study, "valid") == [1] * 6


def test_a_crowd_with_dropouts_ends_balanced(project, open_study, monkeypatch):
    """1,690 arrivals, 50 at a time, a quarter dropping out, and all faster than any place times out."""
    random.seed(0)
    clock = (start + timedelta(milliseconds=tick) for start in [timezone.now()] for tick in count())
    monkeypatch.setattr(timezone, "now", clock.__next__)
    study = open_study(
        add_images(project.datasets.create(name="84"), [5, 5, 4, 4, 2, 2, 2] + [3] * 20),
        batch_size=10,
        target_clicks=140,
    )
    answer, arrivals, under_way = read_answer(SHOWN | {"x": 1, "y": 1}), list(range(1690)), []
    while arrivals or under_way:
        if arrivals and len(under_way) < 50 and (not under_way or random.random() < 0.2):
            try:
                batch = join(key=study.key, browser_key=str(arrivals.pop()), device="phone", link={})
            except FovealError:
                continue
            stop = random.randrange(len(batch.trials)) if random.random() < 0.25 else len(batch.trials)
            under_way.append((batch.token, list(range(stop))))
        token, positions = walker = random.choice(under_way)
        if positions:
            store_answer(key=study.key, token=token, position=positions.pop(0), answer=answer)
        else:
            under_way.remove(walker)

    valid, running = counts(study, "valid"), counts(study, "taken")
    assert len(valid) == 84
    assert valid[0] >= 139
    assert valid[-1] - valid[0] <= 2
    seen = study.source.clicks.order_by("participation", "order").values_list("participation", "image__scene")
    assert all(one != other for one, other in pairwise(seen))
    recount(study)
    assert (counts(study, "valid"), counts(study, "taken")) == (valid, running)


def test_an_image_is_no_longer_served_once_its_object_is_settled(open_study, dataset):
    study = open_study(target="confidence", min_clicks=6, target_clicks=9, batch_size=6)
    masked = {each.image_id: each.box for each in dataset.object_sets.get().current()}
    for number in range(20):
        visitor = Visitor(study)
        if "error" in visitor.join():
            break
        for position, trial in enumerate(study.participations.latest("pk").trials):
            # Everyone agrees on the masked squares; elsewhere two cells of the grid stay level.
            x, y, *_ = masked.get(trial["image"], (10 + 200 * (number % 2), 10))
            visitor.answer(position, x=x + 1, y=y + 1)

    def outcome():
        return {(each.image_id in masked, each.settled, each.valid) for each in study.stimuli.all()}

    assert {each for each in outcome() if each[0]} == {(True, True, 6)}
    assert {each for each in outcome() if not each[0]} == {(False, False, 9)}
    change_study(study, min_clicks=7)
    assert (True, False, 6) in outcome()
