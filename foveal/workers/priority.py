"""Letting work that a person waits on go first."""

import os
import sys
import threading

NICENESS = 10


def give_way() -> None:
    """Lower the priority of this thread, and of those that it starts. Only Linux has priorities for threads."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, max(NICENESS, os.getpriority(os.PRIO_PROCESS, thread)))
