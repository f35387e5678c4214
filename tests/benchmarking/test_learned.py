import io
import json
import zipfile

import cv2
import numpy as np
import pytest

from foveal.evaluation.maps import learning
from foveal.metrics import Fixations
from foveal.platform.errors import FovealError
from foveal.vision.fitting import Example, fit_readout, group_folds
from foveal.vision.readout import Readout
from tests.benchmarking.boxes import SHAPE, box_dataset, box_masks, box_pixels, values
from tests.samples import downloaded


def cross_validated_nss(features, points):
    examples = [Example(*pair, group) for group, pair in enumerate(zip(features, points, strict=True))]
    folds, found = group_folds(np.arange(len(examples)), 3), []
    for fold in range(3):
        readout, _ = fit_readout([each for each in examples if folds[each.group] != fold])
        found += [
            Fixations(64 * each.points, (64, 64)).score(readout.saliency(each.features, (64, 64)))["nss"]
            for each in examples
            if folds[each.group] == fold
        ]
    return np.mean(found)


def test_learned_falls_to_a_position_only_prior_when_clicks_are_shuffled_between_images():
    rng, (y, x) = np.random.default_rng(0), (np.mgrid[:16, :16] + 0.5) / 16
    places = rng.normal(0.5, 0.15, (60, 2)).clip(0.1, 0.9)
    points = [rng.normal(place, 0.04, (40, 2)).clip(0, 0.999) for place in places]
    features = rng.normal(size=(60, 16, 16, 24))
    features[..., 0] += [4 * np.exp(-((x - px) ** 2 + (y - py) ** 2) / 0.01) for px, py in places]
    shuffled = points[1:] + points[:1]
    prior = cross_validated_nss(np.zeros_like(features), shuffled)
    assert prior > 1
    assert cross_validated_nss(features, points) > 3 * prior
    assert cross_validated_nss(features, shuffled) == pytest.approx(prior, abs=0.15)


@pytest.fixture(scope="module")
def tiny_dinov2(tmp_path_factory):
    import torch
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("dinov2")
    Dinov2Model(Dinov2Config(hidden_size=8, num_hidden_layers=2, num_attention_heads=1, image_size=56)).save_pretrained(
        folder
    )
    return folder


@pytest.fixture
def boxes(import_files, tiny_dinov2, monkeypatch):
    monkeypatch.setenv("FOVEAL_FEATURES_MODELS", str(tiny_dinov2))
    return box_dataset(import_files)


def test_no_image_is_predicted_by_a_readout_that_saw_its_group(boxes, launch, monkeypatch):
    boxes.images.filter(path__in=["0", "3"]).update(group="one")
    boxes.images.filter(path__in=["3", "4"]).update(scene="two")
    fitted_to = []
    monkeypatch.setattr(learning, "fit_readout", lambda examples: fitted_to.append(examples) or fit_readout(examples))
    run = launch("saliency", boxes, ["learned", "centre"])
    fold_of = {image.path: run.pinned["learned"]["fold_of"][str(image.pk)] for image in boxes.images.all()}
    assert fold_of["0"] == fold_of["3"] == fold_of["4"]
    for image in boxes.images.all():
        features = learning._features(run, image)
        saw = [any(np.array_equal(features, each.features) for each in examples) for examples in fitted_to]
        assert saw == [fold != fold_of[image.path] for fold in range(4)]
        held_out = learning.stored_readout(run, run.pinned["learned"]["readouts"][saw.index(False)])
        assert np.array_equal(learning.learned_map(run, image), held_out.saliency(features, SHAPE))
    assert values(run, "learned")["nss"] > values(run, "centre")["nss"] + 1


def test_a_saved_predictor_gives_maps_grids_orders_and_regions_without_clicks(boxes, launch, import_files, researcher):
    fitted = launch("saliency", boxes, ["learned"])
    assert researcher.post(f"/runs/{fitted.pk}/predictor/", {"name": "boxes"}).status_code == 302
    assert researcher.post("/api/predictors", {"run": fitted.pk, "name": "boxes"}).status_code == 400
    fitted.delete()
    fresh = box_dataset(import_files, [7], name="fresh", clicks=False)
    run = launch("predict", fresh, ["learned"], predictor="boxes", roi_share=0.4)
    archive = zipfile.ZipFile(io.BytesIO(downloaded(researcher.get(f"/runs/{run.pk}/export/maps.zip"))))
    grey, roi = (
        cv2.imdecode(np.frombuffer(archive.read(f"learned/{each}/7.png"), np.uint8), 0) for each in ("maps", "rois")
    )
    ranks, red = json.loads(archive.read("learned/ranks.json")), box_masks(7)[0]
    assert red.flat[grey.argmax()]
    assert red[roi > 0].mean() > 0.7
    assert (ranks["images"]["7"]["objects"][0]["label"], ranks["simulated"]) == ("red", True)
    assert sorted(np.ravel(ranks["images"]["7"]["grid_ranks"])) == list(range(81))
    for page in (
        run.get_absolute_url(),
        f"/runs/{run.pk}/images/{fresh.images.get().pk}/",
        "/projects/lab/predictors/",
    ):
        assert researcher.get(page).status_code == 200
    predictor = boxes.project.predictors.get()
    readout = Readout.from_bytes(downloaded(researcher.get(f"/api/predictors/{predictor.pk}/export/readout.npz")))
    in_python = readout.saliency(learning.ROLE.load().extract(box_pixels(7)), SHAPE)
    assert np.array_equal(cv2.convertScaleAbs(in_python), grey)


def test_a_predictor_is_never_scored_on_scenes_that_it_was_fitted_to(boxes, launch, import_files):
    launch("object-rank", boxes, ["size"], save_as="boxes")
    copy = box_dataset(import_files, [5, 8], name="copy")
    with pytest.raises(FovealError, match="fitted to the scenes of 1 of these images, such as 5"):
        launch("saliency", copy, predictor="boxes")
    run = launch("saliency", box_dataset(import_files, [8, 9], name="other"), ["centre"], predictor="boxes")
    assert values(run, "learned")["nss"] > 1.5


def test_learned_says_what_it_lacks(boxes, launch, import_files):
    with pytest.raises(FovealError, match="needs clicks to be fitted to"):
        launch("predict", box_dataset(import_files, [7], name="fresh", clicks=False), ["learned"])
    with pytest.raises(AssertionError, match="at least two independent groups"):
        launch("saliency", boxes, ["learned"], limit=1)


def test_the_real_model_gives_four_layers_for_each_patch():
    features = learning.ROLE.load("facebook/dinov2-small").extract(box_pixels(0)).astype(float)
    assert features.shape == (21, 28, 4 * 384)
    red = cv2.resize(box_masks(0)[0].astype(np.float32), (28, 21), interpolation=cv2.INTER_AREA)
    likeness = features @ features[red == 1].mean(axis=0)
    assert likeness[red == 1].min() > np.percentile(likeness[red == 0], 90)
