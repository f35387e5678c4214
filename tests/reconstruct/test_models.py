from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from skimage import data

from benchmarks.decoder import race
from foveal import metrics
from foveal.datasets.files import read_pixels
from foveal.evaluation.files import read_artefact
from foveal.platform.errors import FovealError
from foveal.vision import codec
from foveal.vision.models import inpainting, perceptual
from foveal.vision.models.checkpoints import locate
from foveal.vision.models.inpainting import BlankedError, Diffusion, Task
from tests.models.checkpoints import tiny_clip
from tests.reconstruct import checkpoints
from tests.reconstruct.test_codec import IMAGE, ROI
from tests.reconstruct.test_codec_commands import call, decode, encode, folder  # noqa: F401
from tests.reconstruct.test_run import results

QUICK = {"steps": 2, "side": 64}


def packages_own_lpips(weights, one, other):
    """`lpips.LPIPS` as its users call it, with torchvision's download swapped for the same weights."""
    import lpips
    import torchvision
    from safetensors.torch import load_file

    network = torchvision.models.AlexNet()
    network.load_state_dict(load_file(weights / "alexnet.safetensors"), strict=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torchvision.models, "alexnet", lambda pretrained: network)
        return lpips.LPIPS(net="alex", verbose=False)(lpips.im2tensor(one), lpips.im2tensor(other)).item()


def test_pf_is_one_minus_the_lpips_packages_value_on_real_weights(alexnet):
    original = data.astronaut()[:300, 80:400]
    distance = perceptual.Perceptual(locate(str(alexnet))).distance_from(original)
    blurred = cv2.GaussianBlur(original, (0, 0), 2)
    expected = 1 - packages_own_lpips(alexnet, original, blurred)
    assert 0.5 < expected < 0.85
    assert metrics.perceptual_fidelity(distance(blurred)) == pytest.approx(expected, abs=1e-5)
    assert distance(original) == 0


def test_pf_is_undefined_on_an_image_too_small_for_the_network(alexnet):
    model = perceptual.Perceptual(locate(str(alexnet)))
    assert np.isnan(model.distance_from(IMAGE[:30])(IMAGE[:30]))
    assert model.distance_from(IMAGE[:31])(IMAGE[1:32]) > 0


@pytest.fixture
def diffusion(inpainter):
    return inpainting.ROLE.build(locate(str(inpainter)))


@pytest.fixture(autouse=True)
def one_thread():
    """Threads only get in each other's way on networks this small."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def tasks(count=3):
    return [Task(IMAGE, ~ROI, "a cat", seed) for seed in range(count)]


def assert_seeded_and_independent_of_the_batch(diffusion, least_psnr):
    together = diffusion.inpaint(tasks(), **QUICK)
    assert np.array_equal(together, diffusion.inpaint(tasks(), **QUICK))
    assert metrics.psnr(together[1], diffusion.inpaint(tasks()[1:2], **QUICK)[0]) > least_psnr
    assert metrics.psnr(together[0], together[1]) < least_psnr
    assert all(np.array_equal(copy[ROI], IMAGE[ROI]) for copy in together)


def test_diffusion_is_seeded_and_keeps_known_pixels(diffusion):
    assert_seeded_and_independent_of_the_batch(diffusion, 55)


@pytest.mark.gpu
def test_on_a_gpu_diffusion_runs_in_half_precision(diffusion):
    assert (diffusion.pipeline.device.type, str(diffusion.pipeline.dtype)) == ("cuda", "torch.float16")
    assert_seeded_and_independent_of_the_batch(diffusion, 40)


def test_diffusion_takes_mixed_sizes_and_heeds_the_prompt_but_not_what_the_holes_hid(diffusion):
    hidden = np.where(ROI[..., None], IMAGE, 255).astype(np.uint8)
    mixed = [
        *tasks(1),
        Task(IMAGE[:, :77], ROI[:, :77]),
        Task(hidden, ~ROI, "a cat"),
        Task(IMAGE, ~ROI, "dog"),
        Task(IMAGE, ROI & False),
    ]
    cat, narrow, from_hidden, dog, whole = diffusion.inpaint(mixed, **QUICK)
    assert narrow.shape == (150, 77, 3)
    assert metrics.psnr(cat, from_hidden) > 70 > metrics.psnr(cat, dog)
    assert np.array_equal(whole, IMAGE)


def test_the_batch_halves_when_memory_runs_out(diffusion):
    import torch

    real, sizes, room = diffusion.pipeline, [], 2

    def cramped(prompt, **options):
        sizes.append(len(prompt))
        if len(prompt) > room:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return real(prompt=prompt, **options)

    expected, diffusion.pipeline = diffusion.inpaint(tasks(9), **QUICK), cramped
    assert all(metrics.psnr(*pair) > 55 for pair in zip(expected, diffusion.inpaint(tasks(9), **QUICK), strict=True))
    assert sizes == [8, 4, 2, 2, 2, 2, 1]
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        diffusion.inpaint(tasks(), **QUICK)


def test_the_decoder_benchmark_gives_both_sides_the_same_work():
    pipeline, calls = checkpoints.random_pipeline(), []
    pipeline.unet.register_forward_pre_hook(lambda unet, inputs: calls.append(tuple(inputs[0].shape)))
    figures = race(pipeline, images=2, **QUICK)
    assert figures["speedup"] == figures["baseline_seconds"] / figures["foveal_seconds"]
    assert calls == [(2, 9, 8, 11)] * 12 + [(4, 9, 8, 11)] * 6  # Guidance doubles a batch, and PNDM adds a step.


@pytest.mark.parametrize(("value", "flagged"), [(0.5, [True]), (0, None), (np.nan, None)])
def test_a_blanked_image_is_a_failure(diffusion, value, flagged):
    diffusion.pipeline = lambda **_: SimpleNamespace(
        images=np.full((1, 64, 88, 3), value), nsfw_content_detected=flagged
    )
    with pytest.raises(BlankedError):
        diffusion.inpaint(tasks(1), **QUICK)


def test_the_decode_command_can_use_diffusion(folder, inpainter, monkeypatch):  # noqa: F811
    monkeypatch.setenv("FOVEAL_INPAINTING_MODELS", str(inpainter))
    monkeypatch.setattr(Diffusion.inpaint, "__kwdefaults__", Diffusion.inpaint.__kwdefaults__ | QUICK)
    call(encode, "cat.png --roi mask.png -o cat.fvl --method fps+edge --speed 10")
    for decoder in ("diffusion", "telea"):
        call(decode, f"cat.fvl -o {decoder}.png --decoder {decoder}")
    one, other = cv2.imread("diffusion.png"), cv2.imread("telea.png")
    assert np.array_equal(one[ROI], other[ROI])
    assert metrics.psnr(one, other) < 30


@pytest.fixture
def models(monkeypatch, tmp_path, alexnet, inpainter):
    folders = {
        "PERCEPTUAL": alexnet,
        "EMBEDDING": tiny_clip(tmp_path / "clip"),
        "INPAINTING": inpainter,
        "CAPTIONS": checkpoints.tiny_blip(tmp_path / "blip"),
    }
    for name, path in folders.items():
        monkeypatch.setenv(f"FOVEAL_{name}_MODELS", str(path))


def test_a_run_captions_diffuses_and_scores_with_the_models_that_it_names(
    reconstruct, dataset, models, alexnet, researcher
):
    captioned = dataset.images.filter(image_objects__isnull=False).order_by("path").first()
    dataset.images.filter(pk=captioned.pk).update(captions=["A red square.", "Another."])
    run = reconstruct(["fps+edge", "sgc+edge", "layered"], limit=2, decoder="diffusion", scores="required", **QUICK)
    assert {f"{name}_model" for name in ("perceptual", "embedding", "inpainting", "captions")} <= set(run.versions)
    assert len(results(run)) == 8
    for result in results(run):
        assert 0 < result.values["sf"] <= 1
        if result.configuration.method == "avif":
            continue
        received = codec.receive(read_artefact(run, result.detail["bitstream"]))
        if result.configuration.method == "layered":
            expected = 1 - packages_own_lpips(alexnet, read_pixels(result.image), received.pixels)
            assert result.values["pf"] == pytest.approx(expected, abs=1e-5)
        else:
            assert received.caption
            assert (received.caption == "A red square.") == (result.image == captioned)
    assert "not from CLIP" in researcher.get(run.get_absolute_url()).text
    outlook = researcher.post(f"/datasets/{dataset.pk}/reconstruct-outlook/", {"methods": ["fps+edge"]})
    assert f"as quick as in run {run.pk}" in outlook.text


def test_a_score_whose_model_cannot_be_fetched_is_left_out_unless_required(reconstruct, models, monkeypatch):
    def offline(name):
        raise OSError("no network")

    monkeypatch.setenv("FOVEAL_PERCEPTUAL_MODELS", "somewhere/else")
    monkeypatch.setattr(perceptual.ROLE, "locate", offline)
    run = reconstruct(["jpeg"], limit=1, scores="available")
    assert {"pf", "sf"} & set(results(run).get().values) == {"sf"}
    assert (
        "PF was not measured. The perceptual model somewhere/else cannot be loaded: no network"
        in run.summary["notes"][0]
    )
    with pytest.raises(FovealError, match="no network"):
        reconstruct(["jpeg"], limit=1, scores="required")
