"""Imports each given file with little memory and CPU time to spare, and prints why it was refused."""

import json
import resource
import sys
import time
from pathlib import Path

import psutil

from foveal.platform.bootstrap import load_django, prepare_database
from foveal.platform.errors import FovealError

SPARE_BYTES = 300 * 2**20
SPARE_SECONDS = 10

if __name__ == "__main__":
    load_django()
    prepare_database()
    from foveal.datasets.importing.service import import_path
    from foveal.platform.projects import find_project

    photos, *files = map(Path, sys.argv[1:])
    import_path(project=(project := find_project("default")), name="photos", path=photos, quiet=True)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + SPARE_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (round(time.process_time()) + SPARE_SECONDS,) * 2)
    refusals = {}
    for file in files:
        try:
            refusals[file.name] = import_path(project=project, name="photos", path=file, quiet=True).summary
        except FovealError as error:
            refusals[file.name] = str(error)
    print(json.dumps(refusals))
