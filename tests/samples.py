"""Small generated inputs."""

import csv
import io
import zipfile

import numpy as np
import PIL.Image


def picture(seed=0, size=(160, 120)):
    """A dull background with one red square, whose place depends on the seed."""
    rng = np.random.default_rng(seed)
    pixels = rng.integers(100, 110, (size[1], size[0], 3), np.uint8)
    x, y = square_corner(seed, size)
    pixels[y : y + size[1] // 6, x : x + size[1] // 6] = (250, 20, 20)
    return pixels


def square_corner(seed, size=(160, 120)):
    return [int(value) for value in np.random.default_rng(seed).uniform(0.1, 0.7, 2) * size]


def encoded(pixels, kind="PNG", **options):
    buffer = io.BytesIO()
    (pixels if isinstance(pixels, PIL.Image.Image) else PIL.Image.fromarray(pixels)).save(buffer, kind, **options)
    return buffer.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def photos(count, size=(160, 120)):
    return {f"photo{seed}.png": encoded(picture(seed, size)) for seed in range(count)}


def cots_files(scenes=("mugs_no", "mugs_oc", "books_no"), frames=2, size=(320, 180), clicks=20):
    """A dataset in the COTS layout, with simulated clicks on each red square and a mask of it in the last frame."""
    files, rows = {}, ["experiment_id,image,click,movement"]
    for seed, (scene, frame) in enumerate((scene, frame) for scene in scenes for frame in range(1, frames + 1)):
        folder, pixels = f"Part 2 - Multiple Objects/{scene}", picture(seed, size)
        square = (255 * (pixels[..., 0] > 200)).astype(np.uint8)
        files[f"{folder}/{frame}_colour.jpeg"] = encoded(pixels, "JPEG", quality=95)
        files[f"{folder}/{frame}_depth8.png"] = encoded(square)
        if frame == frames:
            files[f"{folder}/masks/{scene}_{frame}_colour_mask_0_mask.png"] = encoded(square)
        spots = square_corner(seed, size) + np.random.default_rng(seed).uniform(1, size[1] // 6, (clicks, 2))
        for x, y in (spots * 300 / size[0]).astype(int):
            rows.append(f'{len(rows)},/{scene}/{frame}_colour.jpeg,"({x},{y})","[(0,3), ({x},{y})]"')
    return files | {"Pointer Data/click_movement.csv": "\n".join(rows)}


def csv_rows(content):
    text = content.decode() if isinstance(content, bytes) else content
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def downloaded(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)
