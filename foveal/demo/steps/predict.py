from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait

ORDER = 95


def populate(dataset: Dataset) -> None:
    run_and_wait(launch_arguments(kind=find_kind("predict"), dataset=dataset, methods=["itti"]), quiet=True)
