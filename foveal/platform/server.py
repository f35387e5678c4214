"""The web server's process."""

import os
import signal
import sys
import time
from pathlib import Path

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from foveal.platform.processes import when_parent_leaves

THREADS = 4
# Every participant fetches from these, and Granian answers without waking Python. The rest is WhiteNoise's.
OWN_STATIC = ("css", "js")


def _stop() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    when_parent_leaves(_stop)
    # For the process that Granian starts. With an arena for each thread, glibc would keep each one's peak.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    Granian(
        "foveal.platform.wsgi:application",
        address=sys.argv[1],
        port=int(sys.argv[2]),
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        static_path_route=[f"/static/{folder}" for folder in OWN_STATIC],
        static_path_mount=[Path(__file__).parents[1] / "frontend/static" / folder for folder in OWN_STATIC],
        static_path_expires=60,
        log_level=LogLevels.error,
        log_dictconfig={
            "formatters": {"structured": {"()": "foveal.platform.logs.Formatter"}},
            "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "structured"}},
            "loggers": {"_granian": {"handlers": ["stderr"], "propagate": False}},
        },
    ).serve()
