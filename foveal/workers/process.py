"""A worker's process: one Celery consumer that does one chunk at a time."""

import os
import sys

from foveal.platform.bootstrap import load_django
from foveal.platform.processes import when_parent_leaves


def main(queues: list[str]) -> None:
    load_django()
    import cv2

    from foveal.vision.models.devices import choose_early
    from foveal.workers.celery import app
    from foveal.workers.priority import give_way
    from foveal.workers.runner import Runner
    from foveal.workers.stages import GPU, INTERACTIVE

    def stop() -> None:
        try:
            app.runner.stop()
        finally:
            os._exit(0)

    cv2.setNumThreads(1)  # There is a process per core.
    app.runner = Runner(queues)
    when_parent_leaves(stop)
    if GPU in queues or INTERACTIVE in queues:
        choose_early()
    if GPU in queues:
        give_way()
    alone = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
    app.WorkController(pool_cls="solo", concurrency=1, queues=queues, **alone).start()


if __name__ == "__main__":
    main(sys.argv[1:])
