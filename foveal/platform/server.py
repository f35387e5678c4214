"""The web server's process."""

import os
import signal
import sys
import time

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from foveal.platform.processes import when_parent_leaves

THREADS = 4


def _stop() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    when_parent_leaves(_stop)
    Granian(
        "foveal.platform.wsgi:application",
        address=sys.argv[1],
        port=int(sys.argv[2]),
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        log_level=LogLevels.error,
        log_dictconfig={
            "formatters": {"structured": {"()": "foveal.platform.logs.Formatter"}},
            "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "structured"}},
            "loggers": {"_granian": {"handlers": ["stderr"], "propagate": False}},
        },
    ).serve()
