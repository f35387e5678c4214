from typing import Any

from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait

ORDER = 50


def populate(dataset: Dataset) -> None:
    def run(kind: str, **parameters: Any) -> None:
        arguments = launch_arguments(kind=find_kind(kind), dataset=dataset, parameters=parameters)
        run_and_wait(arguments, quiet=True)

    run("object-rank", order="clicks", threshold=[0, 0.3, 0.6, 0.9])
    run("saliency")
