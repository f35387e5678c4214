from foveal.datasets.models import Dataset
from foveal.demo.running import run

ORDER = 95


def populate(dataset: Dataset) -> None:
    run("predict", dataset, methods=["itti"])
