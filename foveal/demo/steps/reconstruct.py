"""A small run that needs no model, and leaves out the cues that would first have to be compiled."""

from foveal.datasets.models import Dataset
from foveal.demo.running import run

ORDER = 70
METHODS = ("fps+edge", "fps+saliency", "sgc+edge", "layered", "jpeg")
PARAMETERS = {"decoder": "navier-stokes", "scores": "none", "speed": 10}


def populate(dataset: Dataset) -> None:
    run("reconstruct", dataset, limit=2, methods=METHODS, parameters=PARAMETERS)
