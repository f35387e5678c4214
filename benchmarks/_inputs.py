"""Generated files of every kind that Foveal imports, for a given number of images. Clicks and ranks are simulated."""

import json
import zipfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import openpyxl
import pandas as pd
from pycocotools import mask as coco_mask

HEIGHT, WIDTH = 480, 640
# The folder of photos shows what decoding costs. The other layouts' pictures are small, to show what they add.
SMALL = np.array([64, 48])
INSTANCES_PER_IMAGE, CLICKS_PER_IMAGE, CAPTIONS_PER_IMAGE, LABELS = 8, 200, 5, 80
FRAMES_PER_SCENE = 5

Files = Iterator[tuple[str, bytes]]


def write_inputs(folder: Path, count: int) -> None:
    rng, names = np.random.default_rng(0), [f"{number:012}" for number in range(1, count + 1)]
    layouts = {
        "photos": ((f"{name}.jpg", _photo(rng, (WIDTH, HEIGHT))) for name in names),
        "rank-maps": ((f"rank_maps/{name}.png", _png(_rank_map(rng))) for name in names),
        "cots": _cots(rng, count),
        "assr": _assr(rng, names),
    }
    for layout, files in layouts.items():
        for name, content in files:
            (folder / layout / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / layout / name).write_bytes(content)
    with zipfile.ZipFile(folder / "masks.zip", "w") as archive:
        for name in names:
            archive.writestr(f"images/{name}.jpg", _photo(rng, SMALL))
            archive.writestr(f"masks/{name}.png", _png(_rank_map(rng)))
    (folder / "instances.json").write_text(json.dumps(_coco(rng, names)))
    _write_clicks(folder, rng, names)
    ranks = pd.DataFrame(product(names, range(INSTANCES_PER_IMAGE)), columns=["image", "label"])
    ranks["label"] = "thing " + (ranks["label"] * 10 + rng.integers(1, 11, len(ranks))).astype(str)
    ranks.assign(rank=rng.integers(0, 5, len(ranks)), simulated=True).to_csv(folder / "ranks.csv", index=False)
    captions = [f"Caption {number}, of about the length that COCO's have." for number in range(CAPTIONS_PER_IMAGE)]
    pd.DataFrame(product(names, captions), columns=["image", "caption"]).to_csv(folder / "captions.csv", index=False)


def _photo(rng: np.random.Generator, size: tuple[int, int]) -> bytes:
    pixels = cv2.resize(rng.integers(0, 256, (size[1] // 8, size[0] // 8, 3), np.uint8), size)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", pixels)[1].tobytes()


def _rank_map(rng: np.random.Generator) -> np.ndarray:
    painted = np.zeros(SMALL[::-1], np.uint8)
    for place, level in enumerate(rng.permutation([255, 204, 153])):
        top = rng.integers(0, 30)
        painted[top : top + 16, 20 * place : 20 * place + 16] = level
    return painted


def _write_clicks(folder: Path, rng: np.random.Generator, names: list[str]) -> None:
    """In order of arrival. A sheet holds about a million rows, so the workbook has half of them."""
    total = len(names) * CLICKS_PER_IMAGE
    x, y = rng.uniform(0, SMALL - 1, (total, 2)).round(2).T
    clicks = pd.DataFrame({"image": rng.choice([f"{name}.jpg" for name in names], total), "x": x, "y": y})
    clicks = clicks.assign(participant=np.arange(total) // 10, time_ms=rng.integers(50, 3000, total), simulated=True)
    clicks.to_csv(folder / "clicks.csv", index=False)
    clicks.to_json(folder / "clicks.json", orient="records")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(list(clicks))
    for row in clicks[: total // 2].itertuples(index=False):
        sheet.append(row)
    book.save(folder / "clicks.xlsx")


def _cots(rng: np.random.Generator, count: int) -> Files:
    """Every frame has depth and a mask, and every click a cursor path of up to 12 points."""
    lines = ["experiment_id,image,click,movement"]
    for number in range(count):
        scene, frame = f"scene{number // FRAMES_PER_SCENE}_no", 1 + number % FRAMES_PER_SCENE
        yield f"Part 2/{scene}/{frame}_colour.jpeg", _photo(rng, SMALL)
        yield f"Part 2/{scene}/{frame}_depth8.png", _png(depth := _rank_map(rng))
        yield f"Part 2/{scene}/masks/{frame}_colour_mask_0.png", _png(np.uint8(255) * (depth == 255))
        for place, path in enumerate(rng.integers(0, (300, 168), (CLICKS_PER_IMAGE, 12, 2)).tolist()):
            points = [f"({x},{y})" for x, y in path[: 1 + place % 12]]
            lines.append(f'{len(lines)},/{scene}/{frame}_colour.jpeg,"{points[-1]}","[{", ".join(points)}]"')
    yield "Pointer Data/click_movement.csv", "\n".join(lines).encode()


def _assr(rng: np.random.Generator, names: list[str]) -> Files:
    entries = []
    for name in names:
        yield f"images/test/{name}.jpg", _photo(rng, SMALL)
        yield f"rank_order/test/{name}.json", json.dumps({"rank_order": rng.random(5).tolist()}).encode()
        corners = rng.uniform(0, SMALL - 12, (5, 1, 2)) + np.array([(0, 0), (12, 0), (0, 12)])
        entries.append({"img": name, "object_data": [{"segmentation": [each.ravel().tolist()]} for each in corners]})
    yield "obj_seg_data_test.json", json.dumps(entries).encode()


def _coco(rng: np.random.Generator, names: list[str]) -> dict[str, object]:
    annotations = [
        {"id": number, "image_id": int(name), "category_id": int(rng.integers(1, LABELS + 1))} | _instance(rng)
        for number, (name, _) in enumerate(product(names, range(INSTANCES_PER_IMAGE)), 1)
    ]
    return {
        "images": [{"id": int(name), "file_name": f"{name}.jpg", "width": WIDTH, "height": HEIGHT} for name in names],
        "categories": [{"id": number, "name": f"thing {number}"} for number in range(1, LABELS + 1)],
        "annotations": annotations,
    }


def _instance(rng: np.random.Generator) -> dict[str, object]:
    """Mostly polygons of 25 points. One in ten has two parts, one in ten is compressed, and one in 100 is a crowd."""
    kind, polygons = rng.random(), []
    for _ in range(2 if kind > 0.9 else 1):
        turns = np.exp(1j * np.sort(rng.uniform(0, 2 * np.pi, 25))) * rng.uniform(0.6, 1, 25) * rng.uniform(8, 120)
        centre = rng.uniform(10, (WIDTH - 10, HEIGHT - 10))
        polygons.append((centre + np.column_stack([turns.real, turns.imag])).clip(0).round(2).ravel().tolist())
    if kind > 0.11:
        return {"segmentation": polygons, "iscrowd": 0}
    runs = coco_mask.frPyObjects(polygons, HEIGHT, WIDTH)[0]
    if kind > 0.01:
        return {"segmentation": runs | {"counts": runs["counts"].decode()}, "iscrowd": 0}
    changes = np.flatnonzero(np.diff(coco_mask.decode(runs).ravel("F").astype(np.int8), prepend=0, append=2))
    return {"segmentation": runs | {"counts": np.diff(changes, prepend=0).tolist()}, "iscrowd": 1}
