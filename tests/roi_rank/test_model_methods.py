"""`clip` and `face` on stand-in adapters, whose answers can be worked out by hand."""

import io

import numpy as np
import PIL.Image
import pytest

from foveal.vision.models import embedding, faces
from foveal.vision.models.faces import Face, FaceModel
from tests.roi_rank.scenes import BOXES, box_mask, details, ranks_of
from tests.samples import downloaded, picture


class MeanColour:
    calls = 0

    def embed(self, images):
        self.calls += 1
        rows = np.array([image.mean((0, 1)) - 90 for image in images])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class OneFace(FaceModel):
    """Finds a face at the top of the person in photo0, and nowhere else."""

    side = 28

    def detect(self, image):
        face = Face(np.array([66, 20, 94, 48]), 1.0, np.array([[1.0, 0, -66], [0, 1, -20]]))
        return [face] if np.array_equal(image, picture(0)) else []

    def embed(self, crops):
        return crops.reshape(len(crops), -1) - 100.0


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    def install(module, adapter, published=False):
        folder = tmp_path / module.ROLE.name
        folder.mkdir()
        (folder / "config.json").write_text("{}")
        monkeypatch.setenv(module.ROLE.variable, str(folder))
        monkeypatch.setattr(module.ROLE, "build", lambda checkpoint: adapter)
        monkeypatch.setattr(module.ROLE, "packages", ())
        if published:
            monkeypatch.setattr(module, "PUBLISHED", str(folder))
        return adapter

    return install


def test_clip_is_the_cosine_of_the_isolated_view_less_beta_times_log_area(stand_in, rank):
    model = stand_in(embedding, MeanColour())
    mask = box_mask(BOXES["photo0"][0][1])
    whole, view = model.embed([picture(0), picture(0)[20:100, 60:100]])
    detail = details(rank("clip", beta=0.05), "clip")["photo0"]
    assert detail["final_scores"][1] == pytest.approx(whole @ view - 0.05 * np.log(mask.mean() + 1e-6))
    assert detail["source"] == "run"


def test_published_thresholds_hold_for_the_published_models_unless_others_are_chosen(stand_in, rank):
    stand_in(embedding, MeanColour(), published=True)
    stand_in(faces, OneFace(), published=True)
    run = rank("clip", "face")
    assert details(run, "clip")["photo0"]["thresholds"] == [0.844, 0.96, 1.169]
    assert details(run, "face")["photo0"]["thresholds"] == [0.0001, 0.0162, 0.2065]
    assert details(rank("clip", thresholds="run"), "clip")["photo0"]["source"] == "run"


def test_new_beta_and_thresholds_run_no_model(researcher, truth, stand_in, rank):
    model = stand_in(embedding, MeanColour())
    run = rank("clip")
    calls, settings = model.calls, {"beta": 0, "clip_thresholds": "0.5, 0.9, 0.999"}
    tried = researcher.get(f"/api/runs/{run.pk}/agreement", settings).json()
    repeated = rank("clip", **settings)
    assert model.calls == calls == 5
    assert ranks_of(repeated, "clip") != ranks_of(run, "clip")
    assert tried["estimates"] == repeated.summary["estimates"]
    curve = researcher.get(repeated.get_absolute_url()).context["sweeps"][1].traces[0]
    assert (curve["x"][0], curve["y"][0]) == (0, pytest.approx(tried["estimates"]["clip"]["macro_f1"]["value"]))


def test_face_ranks_what_holds_the_face_and_promotes_nothing_without_one(researcher, scenes, stand_in, rank):
    stand_in(faces, OneFace())
    run = rank("face")
    found = details(run, "face")
    assert found["photo0"]["ranks"] == {"bench": 1, "person": 4, "traffic_light": 1}
    assert found["photo0"]["thresholds"] == pytest.approx([1e-4, 2e-4, 0.8 * found["photo0"]["scores"][1]])
    assert (found["photo3"]["ranks"], found["photo3"]["note"]) == ({"kite": 1}, "No face")
    assert "No face: 4" in researcher.get(run.get_absolute_url()).text
    page = researcher.get(f"/runs/{run.pk}/images/{scenes.images.get(path='photo0').pk}/").text
    address = next(part for part in page.split('"') if part.endswith(found["photo0"]["heatmap"]))
    opacity = np.array(PIL.Image.open(io.BytesIO(downloaded(researcher.get(address)))))[..., 3]
    assert opacity[20:48, 66:94].sum() == opacity.sum() > 0


def test_a_model_that_cannot_load_stops_the_run_by_name(rank, monkeypatch, tmp_path):
    monkeypatch.setenv(embedding.ROLE.variable, str(tmp_path / "absent"))
    run = rank("clip", "area")
    assert (run.job.state, "absent cannot be loaded" in run.job.error) == ("failed", True)
