"""Images in any folders, each with an optional `<name>_depth.png` beside it."""

from collections.abc import Iterator

from foveal.datasets.importing.records import ImageRecord, Layout
from foveal.datasets.names import split_extension
from foveal.datasets.reading.sources import Source


def _images(source: Source) -> Iterator[ImageRecord]:
    images = {name: stem for name in source.names for stem, extension in [split_extension(name)] if extension}
    depth_of = {name: depth for name, stem in images.items() if (depth := f"{stem}_depth.png") in images}
    for name in sorted(images.keys() - depth_of.values()):
        yield ImageRecord(name, depth_files=[depth_of[name]] if name in depth_of else [])


LAYOUT = Layout("Images", lambda source: any(_images(source)), _images)
