from foveal.datasets.models import Dataset
from foveal.demo.running import run

ORDER = 60


def populate(dataset: Dataset) -> None:
    run("roi-rank", dataset, methods=["clicks", "area", "centre", "annotators"])
