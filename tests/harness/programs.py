import os
import shutil
import socket
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("FOVEAL_SHARED") or ROOT.parent / "shared")
PROGRAMS = Path(sys.prefix, "programs")


def program(name):
    """One of those that `install_programs` takes from conda-forge."""
    return shutil.which(name, path=PROGRAMS / "bin") or shutil.which(name)


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


def postgres_folder():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=90):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"Still false after {seconds} s."
        time.sleep(min(0.05 + waited / 20, 0.5))
    return result
