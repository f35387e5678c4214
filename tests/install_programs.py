"""Install the programs that tests need, where they are missing and apt or micromamba allows it."""

import os
import shutil
import subprocess
import sys

from tests.harness.programs import PROGRAMS, chromium, postgres_folder, program

# Debian's are too old, or start a service on port 80.
FROM_CONDA_FORGE = {"caddy": "caddy", "docker-compose": "docker-compose", "weed": "seaweedfs"}

if __name__ == "__main__":
    found = {"chromium": chromium(), "postgresql": postgres_folder(), "redis-server": shutil.which("redis-server")}
    missing = [package for package, path in found.items() if not path]
    is_root = os.geteuid() == 0
    if missing and shutil.which("apt-get") and (is_root or os.environ.get("CI")):
        apt = [*([] if is_root else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *missing], check=True)
    elif "chromium" in missing:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)

    missing = [package for name, package in FROM_CONDA_FORGE.items() if not program(name)]
    if missing and shutil.which("micromamba"):
        verb = "install" if PROGRAMS.is_dir() else "create"
        subprocess.run(["micromamba", verb, "-qy", "-p", PROGRAMS, "-c", "conda-forge", *missing], check=True)
