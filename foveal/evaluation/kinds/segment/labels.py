"""What the detector looks for."""

import re

from foveal.datasets.reading.text import MAX_LABEL_LENGTH
from foveal.platform.errors import FovealError

FACE = "face"
DEFAULT_LABELS = (
    "person, face, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, "
    "stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, backpack, "
    "umbrella, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, "
    "skateboard, surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, "
    "sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, dining table, "
    "toilet, tv, laptop, mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, book, "
    "clock, vase, scissors, teddy bear, hair drier, toothbrush"
)


def parse_labels(text: str) -> list[str]:
    """From a list as people type or paste it, GroundingDINO's "a cat. a dog." included.

    >>> parse_labels("Person, traffic_light;\\n dog. person.")
    ['person', 'traffic light', 'dog']
    """
    parts = re.split(r"[,;\t\r\n]|\.(?=\s|$)", text.lower().replace("_", " "))
    labels = [label for part in parts if (label := " ".join(part.split()).strip("\"'[] "))]
    if not labels:
        raise FovealError("Give at least one label, with commas between labels.")
    if max(map(len, labels)) > MAX_LABEL_LENGTH:
        raise FovealError(f"A label can have {MAX_LABEL_LENGTH} characters. Put commas between labels.")
    return list(dict.fromkeys(labels))
