import pytest

from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait
from tests.reconstruct import checkpoints


@pytest.fixture
def reconstruct(dataset):
    """Runs on the sample dataset, by default quickly and without models."""

    def run(methods=("fps+edge", "jpeg"), limit=None, **parameters):
        parameters = {"decoder": "navier-stokes", "scores": "none", "speed": 10} | parameters
        options = {"dataset": dataset, "methods": methods, "limit": limit, "parameters": parameters}
        return run_and_wait(launch_arguments(kind=find_kind("reconstruct"), **options), quiet=True)

    return run


@pytest.fixture(scope="session")
def alexnet(tmp_path_factory):
    return checkpoints.real_alexnet(tmp_path_factory.mktemp("alexnet"))


@pytest.fixture(scope="session")
def inpainter(tmp_path_factory):
    return checkpoints.tiny_inpainter(tmp_path_factory.mktemp("inpainter"))
