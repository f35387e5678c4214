import json

import pytest
from django.core.files.base import ContentFile

from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import launch_run
from tests.roi_rank.scenes import ANSWERS, BOXES, TRUTH, add_boxes, freeze
from tests.samples import photos


@pytest.fixture
def scenes(import_files):
    return add_boxes(import_files(photos(len(BOXES))).dataset)


@pytest.fixture
def truth(scenes):
    return freeze(scenes, "agreed", TRUTH, ANSWERS)


@pytest.fixture
def rank(scenes, work):
    """Does a whole run."""

    def run(*methods, predictions=None, **parameters):
        files = {"predictions": ContentFile(json.dumps(predictions).encode(), "mine.json")} if predictions else {}
        kind = find_kind("roi-rank")
        arguments = launch_arguments(kind=kind, dataset=scenes, methods=methods, parameters=parameters, files=files)
        launched = launch_run(**arguments)
        work()
        return type(launched).objects.get(pk=launched.pk)

    return run
