import json
import os
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
from click.testing import CliRunner

from foveal import metrics
from foveal.evaluation.codec_commands import decode, encode
from foveal.platform.errors import FovealError
from tests.reconstruct.test_codec import IMAGE, ROI
from tests.samples import encoded, write_files

MASK = 255 * ROI.astype(np.uint8)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"cat.png": encoded(IMAGE), "mask.png": encoded(MASK)}))
    return tmp_path


def call(command, line):
    result = CliRunner().invoke(command, [*line.split(), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def test_the_commands_work_on_files_without_a_database(folder):
    def foveal(line):
        environment = os.environ | {"FOVEAL_HOME": str(folder / "home")}
        return subprocess.run(
            [sys.executable, "-m", "foveal", *line.split()], env=environment, capture_output=True, text=True
        )

    assert "bytes" in foveal("encode cat.png --roi mask.png -o cat.fvl --bytes 2500").stdout
    assert 2200 < (folder / "cat.fvl").stat().st_size <= 2500
    assert foveal("decode cat.fvl -o copy.png").returncode == 0
    copy = np.asarray(PIL.Image.open("copy.png"))
    assert metrics.psnr(IMAGE, copy, ROI) > metrics.psnr(IMAGE, copy, ~ROI) + 3
    (folder / "cut.fvl").write_bytes((folder / "cat.fvl").read_bytes()[:900])
    failed = foveal("decode cut.fvl -o cut.png")
    assert failed.returncode == 1
    assert failed.stderr.startswith("Error: cut.fvl: The file is truncated")
    assert failed.stderr.count("\n") == 1
    assert not (folder / "cut.png").exists()
    assert not (folder / "home").exists()


def test_patches_carry_their_caption_and_shrink_to_a_limit(folder):
    line = "cat.png --roi mask.png -o cat.fvl --method fps+edge --caption cat --speed 10"
    full = call(encode, line)["bytes"]
    holes = call(decode, "cat.fvl -o copy.jpg")["inpainted"]
    assert call(encode, f"{line} --bytes {full - 300}")["bytes"] <= full - 300
    smaller = call(decode, "cat.fvl -o copy.tif --decoder navier-stokes")
    assert (smaller["caption"], smaller["inpainted"] > holes) == ("cat", True)


@pytest.mark.parametrize(
    "mask",
    [
        encoded(ROI),
        encoded(ROI.astype(np.uint8)),
        encoded(ROI.astype(np.uint16) * 1000),
        encoded(ROI.astype(np.float32), "TIFF"),
        encoded(MASK, "JPEG", quality=95),
        encoded(np.dstack([0 * MASK, 0 * MASK, MASK // 2])),
        encoded(np.dstack([IMAGE, MASK])),
        encoded(np.dstack([MASK, MASK, MASK, MASK | 255])),
        encoded(PIL.Image.fromarray(MASK).convert("P")),
    ],
    ids=["1-bit", "ones", "16-bit", "float", "jpeg", "blue", "cut-out", "opaque", "palette"],
)
def test_a_mask_means_the_same_however_it_was_saved(folder, mask):
    (folder / "other").write_bytes(mask)
    for name in ("mask.png", "other"):
        call(encode, f"cat.png --roi {name} -o {name}.fvl --speed 10 --method fps+edge")
    assert (folder / "other.fvl").read_bytes() == (folder / "mask.png.fvl").read_bytes()


@pytest.mark.parametrize(
    ("command", "line", "message"),
    [
        (encode, "cat.png --roi small.png -o out", "small.png: The mask is 20 × 10, but the image is 201 × 150"),
        (encode, "notes.txt --roi mask.png -o out", "notes.txt: The file is corrupt, or is not an image"),
        (encode, "cat.png --roi mask.png -o out --bytes 9 --speed 10", "need at least"),
        (encode, "cat.png --roi mask.png -o cat.png", "also an input"),
        (encode, "cat.png --roi mask.png -o no/out --speed 10", "No such file or directory"),
        (decode, "cat.png -o out.png", "not a Foveal bitstream"),
        (decode, "cat.png -o out", "must end in one of .png"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, command, line, message):
    write_files(folder, {"small.png": encoded(MASK[:10, :20]), "notes.txt": "words"})
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(FovealError, match=message):
        call(command, line)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
