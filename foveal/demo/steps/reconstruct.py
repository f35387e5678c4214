"""A small run that needs no model, and leaves out the cues that would first have to be compiled."""

from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait

ORDER = 70
METHODS = ("fps+edge", "fps+saliency", "sgc+edge", "layered", "jpeg")
PARAMETERS = {"decoder": "navier-stokes", "scores": "none", "speed": 10}


def populate(dataset: Dataset) -> None:
    kind = find_kind("reconstruct")
    run_and_wait(
        launch_arguments(kind=kind, dataset=dataset, limit=2, methods=METHODS, parameters=PARAMETERS), quiet=True
    )
