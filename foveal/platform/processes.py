"""Child processes that are restarted when they die, and that never outlive their parent."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

STOP_SECONDS = 5


class Child:
    """Runs a module in its own process group. Its input closing is the signal to stop."""

    def __init__(self, module: str, *arguments: str) -> None:
        self.command = [sys.executable, "-P", "-m", module, *arguments]
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, start_new_session=True)

    def ask_to_stop(self) -> None:
        if self.process.stdin:
            self.process.stdin.close()

    def reap(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


@contextmanager
def children() -> Iterator[list[Child]]:
    """A list to put children in. Ctrl-C and SIGTERM end the block quietly, and then stop them all."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    started: list[Child] = []
    try:
        with suppress(KeyboardInterrupt):
            yield started
    finally:
        for child in started:
            child.ask_to_stop()
        for child in started:
            child.reap()


def keep_alive(started: list[Child]) -> None:
    while True:
        time.sleep(0.5)
        for child in started:
            if child.process.poll() is not None:
                child.ask_to_stop()
                child.reap()
                child.start()


def when_parent_leaves(stop: Callable[[], None]) -> None:
    """In a child: call `stop` once the parent asks for it or dies, even by kill -9."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop()

    threading.Thread(target=wait, daemon=True).start()
