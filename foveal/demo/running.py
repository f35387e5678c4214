from typing import Any

from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait


def run(kind: str, dataset: Dataset, **choices: Any) -> None:
    run_and_wait(launch_arguments(kind=find_kind(kind), dataset=dataset, **choices), quiet=True)
