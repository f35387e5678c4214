from datetime import timedelta

import pytest
from django.utils import timezone

from foveal.annotations.ranks.models import Assignment
from foveal.datasets.objects import change_objects
from tests.ranks.desk import Desk, box_mask, post, queue, ranks


def images(sheets):
    return [sheet["image"]["id"] for sheet in sheets]


def change(researcher, task, **body):
    return researcher.patch(f"/api/tasks/{task.pk}", body, content_type="application/json")


def test_an_image_goes_to_as_many_annotators_as_the_task_says(start_task):
    _, one, two, three = start_task(3, per_image=2)
    assert images(one.claim()) == images(two.claim()) == images(one.claim())
    assert len(three.claim()) == 2
    assert not set(images(three.claim())) & set(images(one.claim()))


def test_a_skipped_image_goes_to_someone_else_and_does_not_come_back(start_task):
    _, one, two = start_task(per_image=1)
    skipped = one.answer({}, state="skipped")
    assert skipped["image"]["id"] not in images(one.claim())
    assert two.first()["image"] == skipped["image"]
    assert one.save(skipped)["state"] == "lapsed"


def test_abandoned_images_go_to_others_last_and_the_late_answer_is_kept_but_not_counted(start_task):
    task, away, present = start_task(per_image=1)
    first, second, _ = away.claim()
    Assignment.objects.update(touched_at=timezone.now() - timedelta(hours=1))
    assert images(present.claim())[2:] == [first["image"]["id"]]

    assert away.save(first, ranks(dog=1))["state"] == "lapsed"
    assert away.save(second)["state"] == "done"
    assert Assignment.objects.get(pk=first["id"]).answer == ranks(dog=1)
    assert list(task.entries.order_by("pk").values_list("holders", "answered"))[:2] == [(1, 0), (1, 1)]


def test_a_second_window_cannot_overwrite_the_first(start_task):
    _, desk = start_task(1)
    in_one, in_other = desk.first(), desk.first()
    desk.save(in_one, ranks(dog=2), window="one", sequence=1)
    assert desk.send(in_other, ranks(dog=3), window="other", sequence=1).status_code == 409
    assert Assignment.objects.get(pk=in_one["id"]).answer == ranks(dog=2)


def test_a_lost_reply_and_a_late_request_do_no_harm(start_task):
    _, desk = start_task(1)
    sheet = desk.first()
    for sequence in (1, 1, 3, 2):
        assert desk.send(sheet, ranks(dog=sequence), window="one", sequence=sequence).status_code == 200
    assert Assignment.objects.get(pk=sheet["id"]).answer == ranks(dog=3)


def test_annotators_reach_only_their_own_images_and_answers(start_task, member):
    task, one, two = start_task(per_image=1)
    theirs, own = one.answer(), two.first()
    assert two.client.get(own["image"]["url"])["Content-Type"] == "image/jpeg"
    assert [row["answer"] for row in two.client.get("/api/assignments").json()["results"]] == [{}, {}]
    assert set(own["objects"][0]) == {"key", "label", "mask", "redrawn"}
    assert two.send(theirs).status_code == 404
    entry, image = own["image"]["id"], task.dataset.images.first().pk
    closed = [
        theirs["image"]["url"],
        f"/api/assignments/{theirs['id']}",
        *(f"/api/tasks/{task.pk}{part}" for part in ("", "/agreement", "/queue", "/export/answers.csv")),
        *(f"/tasks/{task.pk}/{part}" for part in ("", "settings/", "export/answers.csv")),
        f"/api/task-images/{entry}",
        f"/task-images/{entry}/",
        f"/images/{image}/display.jpg",
    ]
    assert {two.client.get(path).status_code for path in closed} == {403, 404}
    assert post(two.client, f"tasks/{task.pk}/freeze", name="mine").status_code == 404

    for outsider in (member("annotator", "on-another-task"), member(None)):
        assert outsider.get(f"/tasks/{task.pk}/annotate/").status_code == 404
        assert outsider.get(own["image"]["url"]).status_code == 404
        assert post(outsider, "assignments/claim", task=task.pk).status_code == 404
    two.client.user.memberships.all().delete()
    assert two.client.get(own["image"]["url"]).status_code == two.send(own).status_code == 404


def test_edits_reach_neither_the_other_annotator_nor_the_dataset(start_task, outlined):
    _, one, two = start_task()
    sheet, before = one.first(), list(outlined.object_sets.get().members.values())
    one.save(sheet, {"cat": 4}, objects=[{"key": "new-1", "label": "Cat", "mask": box_mask(0, 0, 9, 9)}])
    assert two.first()["objects"] == sheet["objects"]
    assert list(outlined.object_sets.get().members.values()) == before
    assert [each["label"] for each in one.client.get(f"/api/assignments/{sheet['id']}").json()["objects"]] == ["cat"]


def test_a_task_keeps_the_objects_that_it_began_with(start_task, outlined):
    _, desk = start_task(1)
    object_set = outlined.object_sets.get()
    change_objects(object_set=object_set, remove=list(object_set.members.values_list("pk", flat=True)))
    assert len(desk.first()["objects"]) == 4


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"answer": ranks(dog=5)}, "0 to 4"),
        ({"answer": ranks(dog=True)}, "0 to 4"),
        ({"answer": ["dog"]}, "0 to 4"),
        ({"answer": {"dog": 4}}, "“person” has no rank"),
        ({"answer": ranks() | {"cat": 1}}, "labelled “cat”"),
        ({"objects": [{"key": "0", "label": "dog"}]}, "no object 0"),
        ({"objects": [{"key": "new-1", "label": "dog"}]}, "needs a mask"),
        ({"objects": [{"key": "new-1", "label": "dog", "mask": "0oooooo1"}]}, "run lengths"),
        ({"objects": [{"key": "new-1", "label": "dog", "mask": box_mask(0, 0, 0, 0)}]}, "is empty"),
        ({"objects": [{"key": "new-1", "label": "dog", "mask": box_mask(0, 0, 9, 9)}] * 2}, "same key"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause_and_loses_nothing(start_task, body, cause):
    _, desk = start_task(1)
    sheet = desk.answer()
    response = desk.send(sheet, **body)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert Assignment.objects.get(pk=sheet["id"]).answer == ranks()


def test_objects_cannot_be_changed_where_the_task_forbids_it(start_task):
    _, desk = start_task(1, can_edit_objects=False)
    sheet = desk.first()
    assert "cannot be changed" in desk.send(sheet, {}, objects=[]).json()["detail"]
    assert desk.save(sheet, objects=sheet["objects"])["state"] == "done"


def test_a_closed_task_takes_no_answers_until_it_reopens(start_task, researcher):
    task, desk = start_task(1)
    sheet = desk.first()
    assert change(researcher, task, is_open=False).json()["is_open"] is False
    assert desk.send(sheet).json() == {"detail": "This task is closed."}
    researcher.post(f"/tasks/{task.pk}/state/", {"open": ""})
    assert desk.save(sheet)["state"] == "done"


def test_taking_an_annotator_off_frees_their_images_and_keeps_their_answers(start_task, researcher, member):
    task, desk = start_task(1)
    done, held = desk.answer(flag="Blurred"), desk.claim()
    successor = Desk(member("annotator", "successor"), task.pk)
    assert change(researcher, task, annotators=["successor"]).json()["complete"] == 1
    assert images(successor.claim()) == images(held)
    assert desk.client.get(done["image"]["url"]).status_code == 404
    assert queue(researcher, task) == ["photo0"]


def test_fewer_annotators_per_image_is_refused_once_more_have_it(start_task, researcher):
    task, one, two = start_task()
    one.claim(), two.claim()
    assert "already gone to 2" in change(researcher, task, per_image=1).json()["detail"]
