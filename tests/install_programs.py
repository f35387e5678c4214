"""Install Chromium, PostgreSQL and Redis where they are missing and apt allows it."""

import os
import shutil
import subprocess
import sys

from tests.harness.programs import chromium, postgres_folder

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
