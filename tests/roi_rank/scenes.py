"""Six made-up scenes of rectangles, with made-up ranks."""

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from foveal.datasets.objects import Shape, change_objects
from foveal.vision.masks import encode_mask

SHAPE = (120, 160)
BOXES = {
    "photo0": [("person", (60, 20, 40, 80)), ("Traffic Light", (0, 0, 10, 20)), ("bench", (100, 80, 50, 30))],
    "photo1": [("dog", (10, 10, 30, 30)), ("dog", (120, 80, 30, 30)), ("sofa", (40, 70, 50, 30))],
    "photo2": [("cup", (75, 55, 10, 10)), ("table", (0, 70, 160, 50)), ("spoon", (90, 50, 20, 4))],
    "photo3": [("kite", (5, 5, 6, 6))],
    "photo4": [],
    "photo5": [("person", (20, 10, 60, 100)), ("cup", (100, 40, 16, 16))],
}
TRUTH = {
    "photo0": {"person": 4, "traffic_light": 1, "bench": 2},
    "photo1": {"dog": 4, "sofa": 2},
    "photo2": {"cup": 4, "table": 1, "spoon": 3},
    "photo3": {"kite": 3},
    "photo4": {"moon": 4},
}
ANSWERS = {
    "photo0": {"first": TRUTH["photo0"], "second": {"person": 4, "traffic_light": 2, "bench": 2}},
    "photo2": {"first": TRUTH["photo2"], "second": {"cup": 3, "table": 1, "spoon": 0}},
}
PREDICTED = {
    "photo0.png": {"Person": 4, "traffic light": 2, "bench": 2, "bus": 1},
    "photo1": {"dog": 3, "sofa": 2},
    "photo2": {"cup": 4, "table": 4, "spoon": 0},
    "elsewhere": {"cat": 4},
}
PAIRS = [(4, 4), (1, 2), (2, 2), (4, 3), (2, 2), (4, 4), (1, 4)]


def box_mask(box):
    mask, (x, y, width, height) = np.zeros(SHAPE, bool), box
    mask[y : y + height, x : x + width] = True
    return mask


def add_boxes(dataset):
    shapes = {
        image.pk: [Shape(label, encode_mask(box_mask(box))) for label, box in BOXES[image.path]]
        for image in dataset.images.all()
    }
    change_objects(object_set=dataset.object_sets.create(name="boxes", origin="imported"), add=shapes)
    return dataset


def freeze(dataset, name, ranks, answers=None):
    truth = dataset.ground_truths.create(name=name, kind="categories")
    for image in dataset.images.filter(path__in=ranks):
        truth.entries.create(image=image, answer=ranks[image.path], answers=(answers or {}).get(image.path, {}))
    return truth


def details(run, label):
    return dict(run.configurations.get(label=label).results.values_list("image__path", "detail"))


def ranks_of(run, label):
    return {path: detail.get("ranks") for path, detail in details(run, label).items()}


def figure(summary, label, key):
    return summary["estimates"][label][key]["value"]


def outside_scores(pairs, weights=(1, 2, 3, 4), beta=1):
    """scikit-learn's precision, recall and F per rank, and their weighted means."""
    true, predicted = zip(*pairs, strict=True)
    *per_rank, _ = precision_recall_fscore_support(true, predicted, labels=[1, 2, 3, 4], beta=beta, zero_division=0)
    return np.array(per_rank), np.average(per_rank, axis=1, weights=weights)
