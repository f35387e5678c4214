import io
import zipfile

import cv2
import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from foveal.datasets.importing.service import import_path
from foveal.datasets.reading.images import decode_depth, decode_image
from foveal.evaluation.summaries import report
from foveal.platform.errors import FovealError
from foveal.vision import editing, sara
from tests.harness.programs import SHARED
from tests.manipulate.scenes import SHAPE, depth, frame, mask_of, mse, scene_files, two_scenes
from tests.reconstruct.checkpoints import real_alexnet, tiny_inpainter
from tests.samples import csv_rows, downloaded, encoded, photos

S1, S2 = frame("lamp", seed=1), frame("lamp", "ball", seed=2)


def result(run, label, path="rising/frame_2"):
    return run.configurations.get(label=label).results.get(image__path=path)


@pytest.mark.shared
def test_the_published_means_reproduce_on_cots(project, manipulate):
    cots = import_path(project=project, name="cots", path=next(SHARED.glob("data/cots/Part 2*")), quiet=True).dataset
    found = report(manipulate(cots, "telea", "navier-stokes", "blend-plain"))
    means = {label: row["mse"] for label, row in found["methods"].items()}
    expected = {"telea": 148.2, "telea (growing=0)": 172.1, "navier-stokes": 147.3, "blend-plain": 112.0}
    assert {label: means[label] for label in expected} == pytest.approx(expected, rel=0.02)
    assert found["methods"]["telea"]["max_error"] == pytest.approx(325.4, rel=0.02)
    assert (found["pairs"], found["doubtful"]) == (19, ["academic_book_oc/3_colour"])


def test_scenes_are_paired_whichever_way_their_frames_count(researcher, scenes, manipulate):
    run = manipulate(scenes, "blend-plain")
    rows = csv_rows(downloaded(researcher.get(f"/runs/{run.pk}/export/pairs.csv")))
    assert [(row["s2"], row["s1"], row["label"]) for row in rows] == [
        ("falling/frame_1", "falling/frame_2", "ball"),
        ("rising/frame_2", "rising/frame_1", "ball"),
    ]
    estimate = run.summary["estimates"]["blend-plain"]["mse"]
    assert (estimate["images"], estimate["undefined"]) == (2, 2)


def test_the_measures_agree_with_scikit_image(scenes, manipulate):
    run, ball = manipulate(scenes), mask_of("ball")
    edits = {
        "telea": (editing.remove(S2, editing.grow(ball, 10)), S1),
        "navier-stokes (growing=0)": (editing.remove(S2, ball, method="navier-stokes"), S1),
        "blend-plain": (np.where(ball[..., None], S2, S1), S2),
    }
    window = {"gaussian_weights": True, "use_sample_covariance": False, "channel_axis": 2}
    for label, (edit, truth) in edits.items():
        values = result(run, label).values
        assert values.pop("seconds") > 0
        assert values == pytest.approx(
            {
                "mse": mse(edit, truth),
                "max_error": mse(S1, S2),
                "psnr": peak_signal_noise_ratio(truth, edit),
                "ssim": structural_similarity(truth, edit, **window),
                "object_area": ball.mean(),
            },
            rel=1e-4,
        )
    compared = [(each["one"], each["other"]) for each in run.summary["comparisons"]["mse"]]
    assert len(compared) == 3 + 2
    assert all(one.startswith("blend") == other.startswith("blend") for one, other in compared)


@pytest.mark.parametrize("with_depth", [True, False])
def test_retargeting_compares_the_new_first_cell_with_that_of_s1(import_files, manipulate, with_depth):
    found = result(manipulate(import_files(two_scenes(with_depth=with_depth)).dataset, "retarget"), "retarget")
    before, after, truth = found.detail["grids"]
    assert before == sara(S2, depth("lamp", "ball") if with_depth else None).ranks.ravel().tolist()
    assert truth == sara(S1, depth("lamp") if with_depth else None).ranks.ravel().tolist()
    assert before.index(0) != after.index(0)
    assert (found.detail["removed"], found.detail["depth"]) == ("ball", with_depth)
    assert found.values["retargeting_success"] == (after.index(0) == truth.index(0))


def test_retargeting_is_undefined_where_an_older_object_is_removed(researcher, import_files, manipulate):
    run = manipulate(import_files(scene_files("rising", ["ball"], ["ball", "lamp"])).dataset, "retarget")
    found = result(run, "retarget")
    assert (found.values["newest_removed"], "retargeting_success" in found.values) == (0, False)
    assert "success is undefined" in researcher.get(f"/runs/{run.pk}/images/{found.image_id}/").text
    assert "Retargeting" in researcher.get(f"/runs/{run.pk}/").text


def test_a_new_object_without_a_mask_is_flagged_and_can_be_left_out(researcher, import_files, manipulate):
    files = {name: content for name, content in two_scenes().items() if "mask_ball" not in name}
    dataset = import_files(files).dataset
    run = manipulate(dataset, "telea")
    assert report(run)["doubtful"] == ["falling/frame_1", "rising/frame_2"]
    assert "In 2 of 2 pairs" in researcher.get(f"/runs/{run.pk}/").text
    assert "nothing could be scored" in researcher.get(f"/runs/{manipulate(dataset, skip_doubtful=True).pk}/").text


def test_the_inputs_inpainted_elsewhere_and_uploaded_score_as_the_built_in_method(researcher, scenes, manipulate):
    first = manipulate(scenes, "telea")
    inputs = zipfile.ZipFile(io.BytesIO(downloaded(researcher.get(f"/runs/{first.pk}/export/inputs.zip"))))
    upload = {}
    for path in ("falling/frame_1.png", "rising/frame_2.png"):
        image, holes = decode_image(inputs.read(f"images/{path}")), decode_depth(inputs.read(f"masks-10/{path}"))
        upload[f"out/{path}"] = encoded(cv2.inpaint(image, holes, 3, cv2.INPAINT_TELEA))
    methods = report(manipulate(scenes, "telea", upload=upload, upload_name="telea.zip"))["methods"]
    for key in ("mse", "psnr", "ssim", "object_area"):
        assert methods["telea (uploaded)"][key] == pytest.approx(methods["telea"][key], rel=1e-3)


@pytest.mark.parametrize("unusable", [{}, {"falling/frame_1.png": b"?"}, {"falling/frame_1.png": encoded(S1[:40])}])
def test_an_upload_is_resized_and_what_it_lacks_scores_the_maximum_error(researcher, scenes, manipulate, unusable):
    doubled = cv2.resize(S1, (2 * SHAPE[1], 2 * SHAPE[0]), interpolation=cv2.INTER_NEAREST)
    run = manipulate(scenes, "blend-plain", upload={"rising/frame_2.png": encoded(doubled), "x.png": b""} | unusable)
    lacking = result(run, "mine", "falling/frame_1").values
    assert (result(run, "mine").values["mse"], lacking["mse"]) == (0, lacking["max_error"])
    page = researcher.get(f"/runs/{run.pk}/").text
    assert "1 missing" in page
    assert "fit no image: 1, such as x.png" in page


@pytest.mark.parametrize(
    ("methods", "options", "cause"),
    [
        (["uploaded"], {}, "needs a ZIP"),
        ([], {"upload": {"other.png": b""}}, "fits no image"),
        ([], {"upload": {"a": b""}, "upload_name": "mine.json"}, "must be a ZIP of images"),
    ],
)
def test_a_useless_upload_is_refused_at_launch(scenes, manipulate, methods, options, cause):
    with pytest.raises(FovealError, match=cause):
        manipulate(scenes, *methods, **options)
    assert not scenes.runs.exists()


def test_a_dataset_without_scenes_is_told_what_the_experiment_needs(researcher, import_files, manipulate):
    dataset = import_files(photos(2)).dataset
    with pytest.raises(FovealError, match=r"needs images with a next or previous frame.*desk/frame_1\.jpg"):
        manipulate(dataset)
    assert "Import incremental scenes" in researcher.get(f"/datasets/{dataset.pk}/runs/").text


def test_diffusion_fills_the_hole_and_pf_is_measured(scenes, manipulate, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("FOVEAL_INPAINTING_MODELS", str(tiny_inpainter(tmp_path_factory.mktemp("inpainter"))))
    monkeypatch.setenv("FOVEAL_PERCEPTUAL_MODELS", str(real_alexnet(tmp_path_factory.mktemp("alexnet"))))
    upload = dict.fromkeys(["rising/frame_2.png", "falling/frame_1.png"], encoded(S1))
    run = manipulate(scenes, "diffusion", upload=upload, measure_pf=True, steps=2, side=64)
    grown, exact = (result(run, label).values for label in ("diffusion", "diffusion (growing=0)"))
    assert exact["mse"] != exact["max_error"]
    assert exact["mse"] < mse(np.where(mask_of("ball")[..., None], 255, S2), S1)
    assert grown["mse"] != exact["mse"]
    assert 0 < grown["pf"] < result(run, "mine").values["pf"] == 1
    assert {"inpainting_model", "perceptual_model"} <= run.versions.keys()


def test_a_run_goes_on_without_pf_and_says_why(researcher, scenes, manipulate, monkeypatch, tmp_path):
    monkeypatch.setenv("FOVEAL_PERCEPTUAL_MODELS", str(tmp_path / "absent"))
    run = manipulate(scenes, "blend-plain", measure_pf=True)
    assert report(run)["methods"]["blend-plain"]["pf"] is None
    assert "PF was not measured" in researcher.get(f"/runs/{run.pk}/").text
