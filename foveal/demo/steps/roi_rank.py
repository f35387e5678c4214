from foveal.datasets.models import Dataset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait

ORDER = 60


def populate(dataset: Dataset) -> None:
    methods = ["clicks", "area", "centre", "annotators"]
    run_and_wait(launch_arguments(kind=find_kind("roi-rank"), dataset=dataset, methods=methods), quiet=True)
