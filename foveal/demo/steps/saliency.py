from foveal.datasets.models import Dataset
from foveal.demo.running import run

ORDER = 50


def populate(dataset: Dataset) -> None:
    run("object-rank", dataset, parameters={"order": "clicks", "threshold": [0, 0.3, 0.6, 0.9]})
    run("saliency", dataset)
