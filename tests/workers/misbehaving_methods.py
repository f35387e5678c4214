"""A plug-in whose methods are slow, crash or hang. Tests install it through the entry point."""

import os
import signal
import time

from foveal.evaluation.kinds.saliency.methods import METHODS, centre
from foveal.evaluation.stages import ScoreImages

VICTIM = "mugs_oc/1_colour"


@METHODS.declare("slow", "Takes its time.", by_default=False)
def slow(case):
    time.sleep(0.15)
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


ScoreImages.seconds_allowed = float(os.environ.get("SECONDS_ALLOWED", 600))
