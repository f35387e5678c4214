import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from safetensors.torch import load_file, save_file

from foveal.vision.models import ModelError, Role, device, embedding, sam
from foveal.vision.models.checkpoints import locate
from tests.models.checkpoints import tiny_clip


def test_the_site_never_imports_torch():
    code = (
        "import django, sys; django.setup(); import foveal.platform.urls, foveal.annotations.proposals;"
        "from foveal.workers.capabilities import survey; assert 'mask' in survey();"
        "assert not {'torch', 'transformers', 'dlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_threads_share_one_copy_of_a_model(tmp_path):
    role = Role("slow", "", (str(tmp_path),), lambda checkpoint: time.sleep(0.1) or object())
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(role.load, [None] * 4))) == 1


def test_only_listed_models_load(tmp_path):
    with pytest.raises(ModelError, match=r"not listed in FOVEAL_MASK_MODELS. Alternatives: facebook/sam-vit-base"):
        sam.ROLE.load(str(tmp_path))


def test_a_missing_package_is_named_with_its_remedy():
    with pytest.raises(ModelError, match=r"needs no_such_package. Install Foveal's `models` extra"):
        Role("x", "", ("a/b",), str, packages=["no_such_package"]).load()


def test_a_folders_revision_follows_its_content_alone(tmp_path):
    for name, content in {"one": "a", "copy": "a", "other": "b"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "weights").write_text(content)
    one, copy, other = (locate(str(tmp_path / name)).revision for name in ("one", "copy", "other"))
    assert one == copy != other


@pytest.mark.parametrize("flaw", ["pickled", "incomplete", "cut short"])
def test_flawed_weights_are_refused(tiny_variables, tmp_path, monkeypatch, flaw):
    file = shutil.copytree(tiny_variables["FOVEAL_MASK_MODELS"], tmp_path / "sam") / "model.safetensors"
    weights = {name: tensor.clone() for name, tensor in load_file(file).items()}
    if flaw == "pickled":
        torch.save(weights, file.with_name("pytorch_model.bin"))
        file.unlink()
    elif flaw == "incomplete":
        save_file({name: tensor for name, tensor in weights.items() if "neck" not in name}, file)
    else:
        file.write_bytes(file.read_bytes()[:50_000])
    monkeypatch.setenv("FOVEAL_MASK_MODELS", str(file.parent))
    with pytest.raises(ModelError, match="cannot be loaded"):
        sam.ROLE.load()


def test_clip_without_weights_is_refused_rather_than_random(tmp_path, monkeypatch):
    (tiny_clip(tmp_path) / "open_clip_model.safetensors").unlink()
    monkeypatch.setenv("FOVEAL_EMBEDDING_MODELS", str(tmp_path))
    with pytest.raises(ModelError, match="safetensors"):
        embedding.ROLE.load()


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_the_best_device_is_chosen(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert device.__wrapped__() == chosen


def test_the_command_lists_and_checks_models(embedded, tiny_variables):
    good = tiny_variables["FOVEAL_MASK_MODELS"]
    embedded.environment["FOVEAL_MASK_MODELS"] = f"{good}, /no/such/folder"
    assert [row["state"] for row in embedded.json("models") if row["role"] == "mask"] == ["allowed", "unusable"]
    done = embedded.run("models", "mask", "/no/such/folder", "--check", "--json", check=False)
    checked, broken = json.loads(done.stdout)
    assert (checked["state"], checked["revision"]) == (f"loads on {device()}", locate(good).revision)
    assert (done.returncode, broken["problem"]) == (1, "there is no such folder.")
    assert "Roles:" in embedded.refusal("models", "sam")
