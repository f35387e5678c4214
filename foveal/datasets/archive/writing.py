"""A whole dataset as a ZIP."""

from collections.abc import Iterator

import orjson

from foveal.datasets.archive.parts import FORMAT_VERSION, MANIFEST, dump_pages, image_files
from foveal.datasets.files import content_hash, content_name
from foveal.datasets.models import Dataset
from foveal.datasets.zips import zip_stream
from foveal.platform.storage import read_file


def dataset_zip(dataset: Dataset) -> Iterator[bytes]:
    return zip_stream(_files(dataset))


def _files(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    hashes, images = {}, []
    for name, content in dump_pages(dataset):
        hashes[name] = content_hash(content)
        if name == "images":
            images = orjson.loads(content)["images"]
        yield f"{name}.json", content
    yield MANIFEST, orjson.dumps({"version": FORMAT_VERSION, "parts": hashes}, option=orjson.OPT_INDENT_2)
    for image in images:
        for name, digest in image_files(image).items():
            yield name, read_file(content_name(dataset.project_id, digest))
