"""The arrangements of files that Foveal recognises. The most particular goes first, and each takes its own files."""

from foveal.datasets.importing.files import claim_annotation_files
from foveal.datasets.importing.layouts import archive, assr, cots, plain, rank_maps
from foveal.datasets.importing.records import Contents
from foveal.datasets.reading.sources import Source


def read_contents(source: Source) -> Contents:
    contents = Contents(dict.fromkeys(source.names))
    for claim in (archive.claim, cots.claim, assr.claim, rank_maps.claim, plain.claim, claim_annotation_files):
        claim(source, contents)
    return contents
