"""Loaded before Django, so that tests never touch a real Foveal home."""

import atexit
import os
import shutil
import tempfile

os.environ["FOVEAL_HOME"] = home = tempfile.mkdtemp(prefix="foveal-tests-")
atexit.register(shutil.rmtree, home, ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "FOVEAL_URL"):
    os.environ.pop(name, None)
os.environ["DJANGO_SETTINGS_MODULE"] = "foveal.platform.settings"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
