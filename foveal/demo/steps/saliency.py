from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait

ORDER = 50


def populate(dataset: Dataset) -> None:
    for parameters in ({"centre_weight": 0}, {}):
        run_and_wait(launch_arguments(kind=find_kind("saliency"), dataset=dataset, parameters=parameters), quiet=True)
