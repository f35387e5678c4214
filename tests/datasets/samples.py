"""Generated annotation files."""

import io
import json
import zipfile

import numpy as np
import openpyxl
from pycocotools import mask as coco_mask

from foveal.datasets.models import ImageObject
from foveal.platform.exports import export_stream
from foveal.vision.masks import decode_mask
from tests.samples import encoded, picture

SIZE = WIDTH, HEIGHT = 160, 120


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def box(x, y, width, height):
    mask = np.zeros((HEIGHT, WIDTH), bool)
    mask[y : y + height, x : x + width] = True
    return mask


def box_polygon(x, y, width, height):
    return [[x, y, x + width, y, x + width, y + height, x, y + height]]


def compressed_runs(mask):
    return {"size": list(mask.shape), "counts": coco_mask.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()}


def plain_runs(mask):
    changes = np.flatnonzero(np.diff(mask.ravel("F").astype(int), prepend=0, append=2))
    return {"size": list(mask.shape), "counts": np.diff(changes, prepend=0).tolist()}


def coco_instances(count=3):
    """On each image, two-part polygons, compressed run lengths and a crowd in plain run lengths."""
    rng, annotations = np.random.default_rng(0), []
    for image in range(1, count + 1):
        polygons = [rng.uniform(-5, SIZE, (7, 2)).round(2).ravel().tolist() for _ in range(2)]
        blob, crowd = rng.random((2, HEIGHT, WIDTH)) > 0.8
        for category, segmentation in enumerate([polygons, compressed_runs(blob), plain_runs(crowd)], 1):
            about = {"id": len(annotations) + 1, "image_id": image, "category_id": category, "iscrowd": category // 3}
            annotations.append(about | {"segmentation": segmentation})
    return {
        "images": [
            {"id": n, "file_name": f"{n:012}.png", "width": WIDTH, "height": HEIGHT} for n in range(1, count + 1)
        ],
        "categories": [{"id": 1, "name": "Traffic Light"}, {"id": 2, "name": "dog"}, {"id": 3, "name": "person"}],
        "annotations": annotations,
    }


def coco_images(count=3):
    return {f"images/{n:012}.png": encoded(picture(n)) for n in range(1, count + 1)}


def coco_files():
    instances = coco_instances()
    captions = [{"id": n, "image_id": 1 + n // 2, "caption": f"Café number {n}. "} for n in range(4)]
    return coco_images() | {
        "annotations/instances.json": json.dumps(instances),
        "annotations/captions.json": json.dumps({"images": instances["images"], "annotations": captions}),
    }


ASSR_BOXES = [(10, 10, 20, 20), (50, 10, 20, 30), (90, 10, 30, 20)]


def assr_files():
    """The list of objects is in the reverse of the files' order, so that pairing by position would go wrong."""
    scores = {"a": [0.7, 0.1, 1.0], "b": [1.0, 0.9, 0.5]}
    objects = [{"bbox": each, "segmentation": box_polygon(*each)} for each in ASSR_BOXES]
    files = {"obj_seg_data_test.json": json.dumps([{"img": name, "object_data": objects} for name in "ba"])}
    for seed, name in enumerate(scores):
        files[f"images/test/{name}.jpg"] = encoded(picture(seed), "JPEG")
        files[f"gt/test/{name}.png"] = encoded(box(*ASSR_BOXES[0]))
        files[f"rank_order/test/{name}.json"] = json.dumps({"rank_order": scores[name]})
    return files


def stored_masks(dataset, **conditions):
    objects = ImageObject.objects.filter(image__dataset=dataset, **conditions).select_related("image").order_by("pk")
    return [(each.image.path, each.label, decode_mask(each.mask, each.image.shape)) for each in objects]


def exported(subject, name, extension):
    return b"".join(export_stream(subject, name, extension))


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
