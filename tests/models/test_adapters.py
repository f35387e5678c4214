"""Each adapter against the plain use of its library."""

import sys
from pathlib import Path

import cv2
import dlib
import numpy as np
import PIL.Image
import pytest
import skimage.data
import torch

from foveal.vision.models import ModelError, detector, device, embedding, faces, sam
from foveal.vision.models.sam_encoder import CpuEncoder
from foveal.vision.occlusion import face_heatmap, occlusion_drops
from tests.models.checkpoints import dlib_folder, tiny_clip, tiny_insightface
from tests.samples import picture


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    """The plain uses keep their tensors there."""
    monkeypatch.setenv("FOVEAL_DEVICE", "cpu")
    device.cache_clear()
    yield
    device.cache_clear()


def test_the_cpu_encoder_is_sams_own(tiny_models, monkeypatch):
    monkeypatch.setattr("foveal.vision.models.sam_encoder.QUERIES", 24)
    monkeypatch.setattr("foveal.vision.models.sam_encoder.ROWS", 24)
    model = sam.ROLE.load().model
    pixels = torch.randn(1, 3, 128, 128, generator=torch.Generator().manual_seed(0))
    expected = model.get_image_embeddings(pixels)
    assert torch.allclose(CpuEncoder(model.vision_encoder, eight_bit=False)(pixels), expected, atol=1e-4)


@pytest.mark.parametrize("size", [(160, 90), (75, 201)])
def test_masks_are_those_of_sams_processor(tiny_models, size):
    adapter, image = sam.ROLE.load(), picture(size=size)
    embedded, box = adapter.encode(image), [10, 20, 60, 70]

    def plainly(several, **prompt):
        inputs = adapter.processor(images=PIL.Image.fromarray(image), return_tensors="pt", **prompt)
        prompts = {name: inputs[name].float() for name in prompt}
        output = adapter.model(image_embeddings=torch.tensor(embedded).float(), multimask_output=several, **prompts)
        [masks] = adapter.processor.post_process_masks(
            output.pred_masks, inputs.original_sizes, inputs.reshaped_input_sizes
        )
        return masks[0, output.iou_scores.argmax()].numpy()

    [of_box] = adapter.masks(embedded, image.shape[:2], np.array([box]))
    of_click, _ = adapter.propose(embedded, image.shape[:2], points=[(30, 50, 1)], box=None)
    assert 0.02 < of_box.mean() < 0.98
    assert (of_box == plainly(False, input_boxes=[[box]])).mean() > 0.999
    assert (of_click == plainly(True, input_points=[[[30, 50]]])).mean() > 0.999


def test_grounding_dino_gives_its_processors_boxes_and_scores(tiny_models):
    adapter, image = detector.ROLE.load(), picture()
    found = adapter.detect(image, ["hot dog", "cat"])
    output = adapter.model(**adapter.processor(images=image, text=["hot dog", "cat"], return_tensors="pt"))
    [expected] = adapter.processor.post_process_grounded_object_detection(
        output, threshold=0, target_sizes=[(120, 160)]
    )
    assert found["boxes"] == pytest.approx(expected["boxes"].numpy().clip(0, [160, 120, 160, 120]), abs=1e-3)
    words = output.logits[0, :, [1, 2, 4]].sigmoid().numpy()
    assert found["scores"] == pytest.approx(words.max(1))
    assert found["labels"].tolist() == (words.argmax(1) == 2).tolist()


def test_a_long_list_of_labels_is_split_into_prompts_that_fit(tiny_models):
    adapter, labels = detector.ROLE.load(), ["hot dog", "dog", "st. b", "zebra", "cat", "person", "face"]
    prompts = adapter.prompts(labels)
    assert [list(spans) for spans in prompts] == [[0, 1, 2], [3, 4, 5], [6]]
    tokens = adapter.processor.tokenizer("zebra. cat. person.").tokens()
    assert (len(tokens), tokens[prompts[1][5]]) == (12, ["person"])
    assert adapter.detect(picture(), labels)["labels"][-4:].tolist() == [6] * 4
    with pytest.raises(ModelError, match="Shorten"):
        adapter.prompts(["hippopotamus"])


def test_clip_embeds_batches_as_open_clip_does_single_images(tmp_path, monkeypatch):
    import open_clip

    monkeypatch.setenv("FOVEAL_EMBEDDING_MODELS", str(tiny_clip(tmp_path)))
    images = [*(picture(seed) for seed in range(17)), picture()[:3, :1]]
    model, _, prepare = open_clip.create_model_and_transforms(f"local-dir:{tmp_path}")
    expected = [model.encode_image(prepare(PIL.Image.fromarray(image))[None], normalize=True) for image in images]
    assert embedding.ROLE.load().embed(images) == pytest.approx(torch.cat(expected).detach().numpy(), abs=1e-5)
    assert "QuickGELU" in str(embedding.ROLE.load().visual)


@pytest.fixture
def dlib_model(monkeypatch):
    monkeypatch.setenv("FOVEAL_FACE_MODELS", str(dlib_folder()))
    return faces.ROLE.load()


def test_a_face_is_aligned_and_embedded_as_dlib_does(dlib_model):
    image = skimage.data.astronaut()
    face = max(dlib_model.detect(image), key=lambda each: each.score)
    crop = cv2.warpAffine(image, face.to_crop, (150, 150))
    chip = dlib.get_face_chip(image, dlib_model.landmarks(image, dlib.rectangle(*map(int, face.box))))
    assert np.corrcoef(crop.ravel(), chip.ravel())[0, 1] > 0.95
    expected = dlib.face_recognition_model_v1(str(dlib_folder() / faces.DLIB_NETWORK)).compute_face_descriptor(crop)
    assert dlib_model.embed(crop[None])[0] == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("image", [picture(), picture()[:1, :1]])
def test_an_image_without_a_face_has_a_heatmap_of_zeros(dlib_model, image):
    found = face_heatmap(dlib_model, image)
    assert (found["heatmap"].shape, found["heatmap"].max(), found["boxes"].shape) == (image.shape[:2], 0, (0, 4))


@pytest.fixture
def insightface_model(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path(sys.prefix) / "insightface")])
    monkeypatch.setenv("FOVEAL_FACE_MODELS", str(tiny_insightface(tmp_path)))
    yield faces.ROLE.load()
    for name in [name for name in sys.modules if name.partition(".")[0] == "insightface"]:
        del sys.modules[name]


def test_insightface_heat_lands_on_what_the_recogniser_needs(insightface_model):
    image = np.full((160, 320, 3), (200, 128, 60), np.uint8)
    assert insightface_model.embed(image[None, :112, :112])[0, ::16] == pytest.approx([0.57, 0, -0.53], abs=0.01)
    image[24:40, 72:88] = 255
    found = face_heatmap(insightface_model, image)
    y, x = np.unravel_index(found["heatmap"].argmax(), (160, 320))
    assert found["boxes"].tolist() == [[0, 0, 112, 112]]
    assert (24 <= y < 40, 72 <= x < 88, found["heatmap"].max(), found["heatmap"][:, 113:].max()) == (True, True, 255, 0)


def test_batched_occlusion_is_the_published_one(insightface_model):
    crop, total, count = skimage.data.astronaut()[70:182, 170:282], np.zeros((112, 112)), np.zeros((112, 112))
    [whole] = insightface_model.embed(crop[None]).astype(float)
    for y in range(0, 97, 8):
        for x in range(0, 97, 8):
            covered = crop.copy()
            covered[y : y + 16, x : x + 16] = crop.mean((0, 1)).round()
            [row] = insightface_model.embed(covered[None]).astype(float)
            total[y : y + 16, x : x + 16] += 1 - row @ whole / np.linalg.norm(row) / np.linalg.norm(whole)
            count[y : y + 16, x : x + 16] += 1
    assert occlusion_drops(insightface_model, crop) == pytest.approx(total / count, abs=1e-6)
