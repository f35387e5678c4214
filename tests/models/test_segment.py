import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.kinds.segment.measures import agreement
from foveal.evaluation.launching import launch_run, run_and_wait
from foveal.evaluation.models import Run
from foveal.platform.errors import FovealError
from foveal.vision.candidates import Candidate, merge_by_label, tidy
from foveal.vision.masks import decode_mask, encode_mask
from foveal.vision.models import detector, roles, sam
from foveal.workers.jobs import retry_job
from tests.samples import csv_rows, downloaded, photos

SHAPE = (100, 100)


def band(label, start, end, score=0.5):
    mask = np.zeros(SHAPE, bool)
    mask.flat[start:end] = True
    return Candidate(label, encode_mask(mask), score)


def arguments(dataset, **parameters):
    parameters = {"labels": "cat, hot dog", "confidence": 0.001} | parameters
    return launch_arguments(kind=find_kind("segment"), dataset=dataset, parameters=parameters)


def segment(dataset, **parameters):
    return run_and_wait(arguments(dataset, **parameters), quiet=True)


@pytest.fixture
def photographs(import_files, tiny_models):
    return import_files(photos(2)).dataset


def test_the_more_confident_duplicate_stays_and_specks_go():
    cat, dog, inner = band("cat", 0, 1000, 0.9), band("dog", 0, 900, 0.6), band("toy", 0, 899)
    least, speck = band("fly", 5000, 5010, 0.4), band("fly", 6000, 6009, 1)
    kept, dropped = tidy([dog, inner, speck, least, cat], SHAPE)
    assert kept == [cat, inner, least]
    assert dropped == [(speck, "too small"), (dog, "duplicate of cat")]
    assert tidy([], SHAPE) == ([], [])


def test_masks_of_very_different_sizes_are_never_duplicates():
    assert tidy([band("cat", 0, 1000), band("toy", 0, 499)], SHAPE, duplicate_iou=0.3)[1] == []


def test_merging_unites_the_masks_of_a_label():
    cats, _ = merge_by_label([band("cat", 0, 100, 0.4), band("dog", 0, 50), band("cat", 200, 300, 0.8)], SHAPE)
    assert (cats.score, decode_mask(cats.mask, SHAPE).sum()) == (0.8, 200)


def test_a_known_object_is_matched_once_and_only_by_its_label():
    shapes = [band("Hot_Dog", 0, 100), band("cat", 200, 300), band("tree", 400, 500)]
    known = [SimpleNamespace(**each._asdict(), is_crowd=False) for each in shapes]
    found = [band("hot dog", 0, 60), band("hot dog", 0, 80), band("hot dog", 200, 300)]
    values = agreement(found, known, ["hot dog", "cat"], SHAPE)
    assert (values["recall"], values["mask_iou"]) == (0.5, 0.8)
    assert agreement([], known, ["cat"], SHAPE) == {"recall": 0, "matched": 0, "known": 1}


def test_a_run_adds_a_set_and_leaves_the_others_alone(dataset, tiny_models, researcher):
    [imported] = dataset.object_sets.all()
    before = list(imported.current().values())
    run = segment(dataset)
    detected = dataset.object_sets.get(origin="detected")
    assert list(imported.current().values()) == before
    assert (detected.version, detected.current().count()) == (1, run.summary["report"]["objects"])
    assert {each.label for each in detected.current()} <= {"cat", "hot dog"}
    assert run.versions["mask_model"] == str(sam.ROLE.find())
    image = detected.current()[0].image_id
    assert detected.name in researcher.get(run.get_absolute_url()).text
    assert ">Score</th>" in researcher.get(f"/runs/{run.pk}/images/{image}/").text
    assert researcher.get(f"/runs/{run.pk}/images/{image}/detected.png")["Content-Type"] == "image/png"
    assert len(csv_rows(downloaded(researcher.get(f"/api/runs/{run.pk}/export/results.csv")))) == 6


def test_new_thresholds_load_no_model(photographs, forget_models):
    first = segment(photographs, duplicate_iou=1)
    forget_models()
    second = segment(photographs, confidence=0.002, merge=True, min_area=0.01)
    assert not any(role.loaded for role in roles().values())
    assert first.summary["report"]["objects"] > second.summary["report"]["objects"] > 0


def test_finding_nothing_is_a_visible_result(photographs, researcher):
    run = segment(photographs, min_area=1, confidence=1)
    assert run.summary["estimates"]["detect"]["empty"]["value"] == 1
    assert not photographs.object_sets.exists()
    assert "Nothing was found" in researcher.get(run.get_absolute_url()).text
    assert "Nothing was found" in researcher.get(f"/runs/{run.pk}/images/{photographs.images.first().pk}/").text


def test_a_retry_adds_the_failed_images_to_the_same_set(photographs, monkeypatch, work):
    detect, calls = detector.GroundingDino.detect, []

    def failing_once(*arguments):
        calls.append(1)
        return detect(*arguments) if len(calls) > 1 else 1 / 0

    monkeypatch.setattr(detector.GroundingDino, "detect", failing_once)
    retry_job(segment(photographs).job)
    work()
    [detected] = photographs.object_sets.all()
    assert [len({each.image_id for each in detected.at(version)}) for version in (1, 2)] == [1, 2]
    assert detected.current().count() == Run.objects.get().summary["report"]["objects"]


def test_a_model_that_cannot_load_stops_the_run_at_once(photographs, tiny_variables, monkeypatch, tmp_path):
    good = tiny_variables["FOVEAL_MASK_MODELS"]
    (shutil.copytree(good, broken := tmp_path / "broken") / "model.safetensors").unlink()
    monkeypatch.setenv("FOVEAL_MASK_MODELS", f"{broken},{good}")
    with pytest.raises(FovealError, match=f"{broken} cannot be loaded: .*safetensors.* Alternatives: {good}"):
        segment(photographs)
    assert not Run.objects.get().job.failures.exists()


def test_a_run_never_mixes_two_revisions_of_a_model(photographs, work):
    run = launch_run(**arguments(photographs))
    Run.objects.update(versions={"mask_model": "sam at an-older-commit"})
    work()
    assert "began with sam at an-older-commit" in Run.objects.get(pk=run.pk).job.error


@pytest.mark.parametrize("parameters", [{"labels": " , "}, {"labels": "x" * 300}, {"mask_model": "someone/else"}])
def test_bad_parameters_start_nothing(photographs, parameters):
    with pytest.raises(FovealError, match=r"label|not one of the choices"):
        segment(photographs, **parameters)
    assert not Run.objects.exists()


def test_the_form_says_when_no_detector_is_installed(photographs, researcher, monkeypatch):
    monkeypatch.setattr(detector.ROLE, "packages", ["no_such_package"])
    page = researcher.get(f"/datasets/{photographs.pk}/runs/new/segment/").text
    assert "No detector can be loaded: it needs no_such_package" in page
