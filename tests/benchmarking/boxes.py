"""A small dataset in which each image has three boxes, and people click the red one most and the grey one least."""

import numpy as np

from foveal.annotations.clicks.models import Click
from foveal.datasets.objects import Shape, change_objects
from foveal.vision.masks import encode_mask
from tests.samples import encoded, zipped

SHAPE = (96, 128)
BOXES = {"red": ((250, 20, 20), 30), "blue": ((70, 70, 170), 14), "grey": ((112, 112, 112), 4)}


def box_masks(seed):
    """In the true order."""
    masks = np.zeros((3, *SHAPE), bool)
    for mask, place in zip(masks, np.random.default_rng(seed).permutation(12), strict=False):
        top, left = 32 * (place // 4) + 4, 32 * (place % 4) + 4
        mask[top : top + 24, left : left + 24] = True
    return masks


def box_points(seed):
    rng, counts = np.random.default_rng(seed), (count for _, count in BOXES.values())
    spots = [rng.choice(np.argwhere(mask), count) for mask, count in zip(box_masks(seed), counts, strict=True)]
    return np.concatenate(spots)[:, ::-1] + 0.5


def box_pixels(seed):
    pixels = np.random.default_rng(seed).integers(100, 106, (*SHAPE, 3), np.uint8)
    for mask, (colour, _) in zip(box_masks(seed), BOXES.values(), strict=True):
        pixels[mask] = colour
    return pixels


def box_dataset(import_files, seeds=range(6), name="boxes", clicks=True, objects=True):
    dataset = import_files({f"{seed}.png": encoded(box_pixels(seed)) for seed in seeds}, name=name).dataset
    images = {int(image.path): image for image in dataset.images.all()}
    if objects:
        shapes = {
            image.pk: [Shape(label, encode_mask(mask)) for label, mask in zip(BOXES, box_masks(seed), strict=True)][
                ::-1
            ]
            for seed, image in images.items()
        }
        change_objects(object_set=dataset.object_sets.create(name="boxes", origin="imported"), add=shapes)
    if clicks:
        source = dataset.click_sources.create(name="crowd", simulated=True)
        Click.objects.bulk_create(
            Click(source=source, image=image, x=x, y=y) for seed, image in images.items() for x, y in box_points(seed)
        )
    return dataset


def maps_zip(maps, name="mine.zip"):
    return name, zipped({f"maps/{seed}.png": encoded(grey) for seed, grey in maps.items()})


def values(run, label):
    return {key: each["value"] for key, each in run.summary["estimates"][label].items()}
