import json

import pytest
from django.core.files.base import ContentFile

from foveal.datasets.objects import Shape, change_objects
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import launch_run
from foveal.vision.masks import encode_mask
from tests.roi_rank.scenes import ANSWERS, BOXES, TRUTH, box_mask, freeze
from tests.samples import photos


@pytest.fixture
def scenes(import_files):
    dataset = import_files(photos(len(BOXES))).dataset
    shapes = {
        image.pk: [Shape(label, encode_mask(box_mask(box))) for label, box in BOXES[image.path]]
        for image in dataset.images.all()
    }
    change_objects(object_set=dataset.object_sets.create(name="boxes", origin="imported"), add=shapes)
    return dataset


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
