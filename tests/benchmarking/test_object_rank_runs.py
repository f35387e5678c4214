import cv2
import numpy as np
import pytest

from foveal.datasets.objects import Shape, change_objects
from foveal.evaluation.boards import boards_of
from foveal.evaluation.summaries import report
from foveal.platform.errors import FovealError
from foveal.vision.masks import encode_mask
from tests.benchmarking.boxes import BOXES, box_dataset, box_masks, values
from tests.datasets.samples import assr_files


def ids_of(image, labels):
    return [image.image_objects.get(label=label).pk for label in labels]


def annotate(dataset, labels, answers=()):
    objects = dataset.object_sets.get()
    truth = dataset.ground_truths.create(
        name="agreed", kind="order", object_set=objects, object_version=objects.version
    )
    for image in dataset.images.all():
        by_name = {str(number): ids_of(image, each) for number, each in enumerate(answers)}
        truth.entries.create(image=image, answer=ids_of(image, labels), answers=by_name)


def test_clicks_order_the_objects_and_later_edits_change_nothing(import_files, launch, researcher, redness):
    dataset = box_dataset(import_files)
    run = launch("object-rank", dataset, map=redness)
    entry = run.entries.get(image__path="0")
    assert entry.truth["order"] == ids_of(entry.image, BOXES)
    assert values(run, "map-mean")["sa_sor"] == 1 > 0.5 + values(run, "random")["sa_sor"]
    assert report(run)["images_used"]["sara"]["sor"] == 6
    change_objects(object_set=dataset.object_sets.get(), remove=entry.truth["order"])
    result = run.configurations.get(label="map-mean").results.get(image=entry.image)
    for name in ("true-ranks", "ranks"):
        png = researcher.get(f"/runs/{run.pk}/results/{result.pk}/{name}.png").content
        assert (
            cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)[box_masks(0)[0]] == (253, 231, 37)
        ).all()
    assert "red, blue, grey" in researcher.get(f"/runs/{run.pk}/images/{entry.image_id}/").text


def test_an_object_without_clicks_is_not_salient(import_files, launch):
    dataset = box_dataset(import_files, range(1))
    image, clicks = dataset.images.get(), dataset.click_sources.get().clicks
    clicks.filter(pk__in=[click.pk for click in clicks.all() if box_masks(0)[2, int(click.y), int(click.x)]]).delete()
    run = launch("object-rank", dataset, ["map-mean"])
    assert run.entries.get().truth["order"] == ids_of(image, ["red", "blue"])
    assert values(run, "map-mean")["mae_binary"] == box_masks(0)[2].mean()


def test_annotators_give_the_order_and_the_ceiling(import_files, launch, redness):
    dataset = box_dataset(import_files, clicks=False)
    with pytest.raises(FovealError, match="An object-rank run needs images with clicks"):
        launch("object-rank", dataset)
    annotate(dataset, ["grey", "blue", "red"], [["grey", "blue", "red"], ["blue", "grey", "red"]])
    run = launch("object-rank", dataset, map=redness)
    assert not run.simulated
    assert values(run, "map-mean")["sa_sor"] == -1
    assert values(run, "human")["sor"] == pytest.approx(0.75)


def test_detected_objects_are_matched_to_the_true_ones_and_join_the_same_board(import_files, launch):
    dataset = box_dataset(import_files)
    annotate(dataset, BOXES)
    found = {
        image.pk: [Shape("thing", encode_mask(np.roll(box_masks(int(image.path))[0], 2, axis=1)), 0.9)]
        for image in dataset.images.exclude(path="0")
    }
    change_objects(object_set=dataset.object_sets.create(name="found", origin="detected"), add=found)
    for order in ("agreed", "clicks"):
        run = launch("object-rank", dataset, order=order, objects="found", true_objects="boxes")
        estimates = run.summary["estimates"]["sara"]
        assert (estimates["sor"]["value"], estimates["sor"]["images"], estimates["sor"]["undefined"]) == (1, 5, 1)
        assert (estimates["ras"]["value"], estimates["ras"]["images"]) == (pytest.approx(5 / 18), 6)
    launch("object-rank", dataset, ["sara"])
    assert {"sara", "sara (objects=found)"} < set(boards_of(dataset)[0].configurations)


def test_on_assr_every_object_is_a_candidate_and_only_the_salient_ones_are_true(import_files, launch):
    run = launch("object-rank", import_files(assr_files()).dataset, ["size"])
    # By size the order is 2, 3, 1. The true orders are 3, 1 and 1, 2.
    results = run.configurations.get().results.order_by("image__path")
    assert [(each.values["sor"], each.values["ras"]) for each in results] == [(1, 0), (0, 0)]
