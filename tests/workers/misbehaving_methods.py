"""A plug-in whose methods wait, crash or hang. Tests install it through the entry point."""

import os
import signal
import time

from django.conf import settings

from foveal.evaluation.kinds.saliency.methods import METHODS, centre
from foveal.evaluation.stages import ScoreImages
from foveal.platform.storage import write_file

VICTIM = "mugs_oc/1_colour"


@METHODS.declare("slow", "Takes its time.", by_default=False)
def slow(case):
    time.sleep(0.1)
    return centre(case)


@METHODS.declare("gated", "Waits in the middle of the dataset while the test holds the gate shut.", by_default=False)
def gated(case):
    while "mugs_no" in case.image.path and (settings.HOME / "gate").exists():
        time.sleep(0.02)
    return centre(case)


@METHODS.declare("writing", "Stores a file for each image.", by_default=False)
def writing(case):
    write_file(f"scratch/{case.image.pk}", b"artefact")
    return centre(case)


@METHODS.declare("fatal", "Kills its process on one image.", by_default=False)
def fatal(case):
    if case.image.path.endswith(VICTIM):
        os.kill(os.getpid(), signal.SIGKILL)
    return centre(case)


@METHODS.declare("stuck", "Never returns on one image.", by_default=False)
def stuck(case):
    if case.image.path.endswith(VICTIM):
        time.sleep(600)
    return centre(case)


def _seconds_allowed(stage):
    return 1.5 if stage.run.configurations.filter(method="stuck").exists() else 600


ScoreImages.seconds_allowed = property(_seconds_allowed)
