"""`python -m tests.storage.make_release` keeps data written by this version, which every later one must open.

It is a backup of the demo project, with what its exports held. Small, flat drawings of the outlines stand in for the
photographs, so that it is small. Run this once for each release that changes the schema, and never again for it.
"""

import json
import sys
import zipfile
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import PIL.Image

from foveal import __version__
from foveal.platform.bootstrap import load_django, prepare_database
from tests.harness.deployment import Deployment
from tests.storage.contents import contents_of

RELEASES = Path(__file__).parent / "releases"
EXPECTED = "expected.json"
SHRINK = 3


def _build_demo():
    load_django()
    prepare_database()
    from foveal.demo import photographs
    from foveal.demo.command import demo_project

    def write_drawings(folder, write_photographs=photographs._write_photographs):
        write_photographs(folder)
        for _, _, polygon in chain(*photographs.OUTLINES.values()):
            polygon[:] = [value // SHRINK for value in polygon]
        for file in folder.iterdir():
            photograph, rng = np.asarray(PIL.Image.open(file))[::SHRINK, ::SHRINK], np.random.default_rng(0)
            drawing = np.full_like(photograph, photograph.mean())
            for _, _, polygon in photographs.OUTLINES[file.stem.removesuffix("_depth")]:
                drawing[photographs.polygon_mask(polygon, drawing.shape[:2])] = rng.integers(1, 255, drawing.shape[2:])
            PIL.Image.fromarray(drawing).save(file)

    with patch.object(photographs, "_write_photographs", write_drawings):
        demo_project().datasets.update(description="Drawings of the demo's model-labelled outlines.")


def _keep(path):
    with TemporaryDirectory() as folder:
        site = Deployment(Path(folder))
        Deployment(site.folder, (sys.executable, "-m", "tests.storage.make_release")).run("demo")
        site.run("backup", "backup.zip")
        with (
            zipfile.ZipFile(site.folder / "backup.zip") as backup,
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as kept,
        ):
            for name in backup.namelist():
                kept.writestr(name, backup.read(name))
            kept.writestr(EXPECTED, json.dumps(contents_of(site, pages=True)))
    print(f"{path}: {path.stat().st_size // 1024} KB")


if __name__ == "__main__":
    if sys.argv[1:] == ["demo"]:
        _build_demo()
    else:
        _keep(RELEASES / f"{__version__}.zip")
