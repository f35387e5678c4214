import io

import numpy as np
import pytest
from django.core.files.base import File

from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import launch_run
from foveal.evaluation.maps.sources import MAPS


@pytest.fixture
def redness():
    """The name of a map that puts the boxes in their true order."""

    @MAPS.declare("redness", "How far each pixel's red is from the median.", by_default=False)
    def redness(sight):
        red = sight.pixels[..., 0].astype(np.float32)
        return np.abs(red - np.median(red))

    yield "redness"
    del MAPS["redness"]


@pytest.fixture
def launch(work):
    """Launches a run and does its work. `upload` is a file's name and content."""

    def run(kind, dataset, methods=None, *, upload=None, preset=None, limit=None, **parameters):
        files = {"predictions": File(io.BytesIO(upload[1]), upload[0])} if upload else {}
        asked = {"methods": methods, "parameters": parameters, "files": files, "preset": preset, "limit": limit}
        started = launch_run(**launch_arguments(kind=find_kind(kind), dataset=dataset, **asked))
        work()
        started.refresh_from_db()
        assert (started.job.error, list(started.job.failures.values_list("reason"))) == ("", [])
        return started

    return run
