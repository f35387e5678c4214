import pytest
from django.core.files.base import ContentFile

from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait
from tests.manipulate.scenes import two_scenes
from tests.samples import zipped


@pytest.fixture
def scenes(import_files):
    return import_files(two_scenes()).dataset


@pytest.fixture
def manipulate():
    """Does a whole run, by default without PF."""

    def run(dataset, *methods, upload=None, upload_name="mine.zip", subset=None, **parameters):
        files = {"predictions": ContentFile(zipped(upload), upload_name)} if upload else {}
        options = {
            "methods": methods,
            "parameters": {"measure_pf": False} | parameters,
            "files": files,
            "subset": subset,
        }
        return run_and_wait(launch_arguments(kind=find_kind("manipulate"), dataset=dataset, **options), quiet=True)

    return run
