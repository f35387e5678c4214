import numpy as np
import pytest

from foveal.datasets.models import ImageObject
from foveal.vision.masks import decode_mask
from tests.ranks.desk import SHAPE, box_mask, box_pixels, frozen, post, put, queue, ranks, settle
from tests.samples import csv_rows, downloaded


def masks_of(truth):
    objects = truth.object_set.at(truth.object_version).filter(image__path="photo0")
    return {each.label: decode_mask(each.mask, SHAPE) for each in objects}


def draw(desk, *drawn):
    """Replace the image's objects with these labels and boxes."""
    objects = [
        {"key": f"new-{index}", "label": label, "mask": box_mask(*box)} for index, (label, box) in enumerate(drawn)
    ]
    return desk.answer({label: 2 for label, _ in drawn}, objects=objects)


@pytest.mark.parametrize(("said", "median"), [((3,), 3), ((2, 3), 3), ((0, 2), 2), ((4, 1, 2), 2), ((0, 0, 4), 0)])
def test_consensus_is_the_median_and_the_higher_of_two_middle_ranks(start_task, researcher, said, median):
    task, *desks = start_task(len(said))
    for desk, rank in zip(desks, said, strict=True):
        desk.answer(ranks(dog=rank))
    assert frozen(researcher, task).entries.get().answer == ranks(dog=median)


def test_the_queue_has_flags_and_the_widest_disagreements_first(start_task, researcher):
    task, one, two = start_task()
    for rank, flag in [(4, ""), (3, ""), (1, ""), (4, "Blurred")]:
        one.answer(ranks(dog=4))
        two.answer(ranks(dog=rank), flag=flag)
    assert queue(researcher, task) == ["photo3", "photo2", "photo1"]


def test_a_settlement_is_frozen_with_who_said_what_and_never_changes(start_task, researcher):
    task, one, two = start_task()
    sheet = one.answer(ranks(dog=4))
    two.answer(ranks(dog=1), flag="=Is it a wolf?")
    settle(researcher, sheet["image"]["id"], ranks(dog=2))
    assert queue(researcher, task) == []
    truth = frozen(researcher, task)

    one.save(sheet, {}, objects=[])
    assert queue(researcher, task) == ["photo0"]
    assert "never change" in post(researcher, f"tasks/{task.pk}/freeze", name="v1").json()["detail"]
    researcher.post(f"/tasks/{task.pk}/delete/", {"confirm": task.name})
    assert not task.dataset.tasks.exists()

    [entry] = researcher.get(f"/api/ground-truths/{truth.pk}/images").json()["results"]
    assert (entry["answer"], entry["settled_by"]) == (ranks(dog=2), "researcher")
    assert entry["answers"] == {"annotator-1": ranks(dog=4), "annotator-2": ranks(dog=1)}
    assert "Is it a wolf?" in researcher.get(truth.get_absolute_url()).text
    assert (truth.object_set, truth.object_version) == (task.object_set, 1)
    history = csv_rows(downloaded(researcher.get(f"/ground-truths/{truth.pk}/export/history.csv")))
    assert [(row["source"], row["by"], row["rank"]) for row in history if row["label"] == "dog"] == [
        ("annotator", "annotator-1", "4"),
        ("annotator", "annotator-2", "1"),
        ("settled", "researcher", "2"),
    ]


def test_nobody_settles_from_a_page_that_is_out_of_date(start_task, researcher):
    _, one, two = start_task()
    path = f"task-images/{one.answer()['image']['id']}"
    seen = researcher.get(f"/api/{path}").json()
    two.answer(ranks(dog=1))
    assert put(researcher, path, revision=seen["revision"], answer=seen["answer"]).status_code == 409


def test_freezing_takes_complete_images_unless_asked_and_never_those_left_out(start_task, researcher):
    task, one, two = start_task()
    assert "No image has all" in post(researcher, f"tasks/{task.pk}/freeze", name="v1").json()["detail"]
    first, *_ = (one.answer() for _ in range(3))
    two.answer(), two.answer()
    settle(researcher, first["image"]["id"], {}, left_out=True)
    assert [each.image.path for each in frozen(researcher, task).entries.all()] == ["photo1"]
    assert frozen(researcher, task, "v2", incomplete=True).entries.count() == 2


@pytest.mark.parametrize(("rule", "left", "right"), [("all", 20, 60), ("majority", 14, 64)])
def test_outlines_combine_into_a_new_set_of_objects(start_task, researcher, rule, left, right):
    task, *desks = start_task(3, outline_rule=rule)
    before, spans = list(task.object_set.members.values()), [(10, 60), (14, 64), (20, 70)]
    for desk, (start, end) in zip(desks, spans, strict=True):
        draw(desk, ("kite", (start, 10, end, 50)), *[("seen once", (100, 0, 110, 9))] * (desk is desks[0]))
    truth = frozen(researcher, task)
    assert list(masks := masks_of(truth)) == ["kite"]
    assert np.array_equal(masks["kite"], box_pixels(left, 10, right, 50))
    assert truth.entries.get().answer == {"kite": 2}
    assert truth.provenance["agreement"]["outline_iou"] == pytest.approx((46 / 54 + 40 / 60 + 44 / 56) / 3)
    assert (truth.object_set.origin, list(task.object_set.members.values())) == ("drawn", before)


def test_drawn_objects_stay_apart_if_their_labels_or_places_differ(start_task, researcher):
    task, one, two = start_task()
    draw(one, ("cup", (0, 0, 20, 20)), ("cup", (50, 50, 70, 70)))
    draw(two, ("mug", (0, 0, 20, 20)), ("cup", (65, 50, 85, 70)))
    assert queue(researcher, task) == ["photo0"]
    assert sorted(frozen(researcher, task).object_set.members.values_list("label", flat=True)) == ["cup"] * 3 + ["mug"]


def test_the_majority_relabels_and_deletes_and_one_redrawn_outline_is_taken(start_task, researcher):
    task, *desks = start_task(3)
    for number, desk in enumerate(desks):
        sheet = desk.first()
        dog, *people, light = sheet["objects"]
        if number:
            desk.save(sheet, {"wolf": number, "traffic_light": 1}, objects=[dog | {"label": "wolf"}, light])
        else:
            desk.save(sheet, objects=[dog, *people, light | {"mask": box_mask(120, 60, 160, 120)}])
    truth = frozen(researcher, task)
    assert truth.entries.get().answer == {"wolf": 2, "traffic_light": 1}
    assert {label: mask.sum() for label, mask in masks_of(truth).items()} == {"wolf": 1600, "traffic_light": 2400}


@pytest.mark.parametrize("drawing", [False, True])
def test_orders_combine_by_median_place_and_freeze_as_object_ids(start_task, researcher, drawing):
    task, *desks = start_task(3, template="order")
    for number, (desk, order) in enumerate(zip(desks, [[0, 1, 3], [1, 0], [1, 0, 2]], strict=True)):
        sheet = desk.first()
        kite = [{"key": f"new-{number}", "label": "kite", "mask": box_mask(0, 100, 20 + number, 120)}] * drawing
        keys = [each["key"] for each in kite + [sheet["objects"][index] for index in order]]
        assert desk.send(sheet, keys * 2, objects=sheet["objects"] + kite).status_code == 400
        desk.save(sheet, keys, objects=sheet["objects"] + kite)
    truth = frozen(researcher, task)
    entry, objects = truth.entries.get(), ImageObject.objects.filter(object_set=truth.object_set).in_bulk()
    assert [objects[pk].label for pk in entry.answer] == ["kite"] * drawing + ["person", "dog"]
    assert [objects[pk].box[0] for pk in entry.answers["annotator-1"]] == [0] * drawing + [10, 60, 130]
    assert 0 < truth.provenance["agreement"]["alpha"] < 1
    assert researcher.get(truth.get_absolute_url()).status_code == 200
