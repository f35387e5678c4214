"""Files of annotations. Each is recognised by what it holds, wherever it lies and whatever it is called."""

import re
from collections.abc import Iterator
from functools import partial

from foveal.datasets.files import content_hash
from foveal.datasets.importing.catalogue import Catalogue, and_more
from foveal.datasets.importing.files import captions, coco, cots_clicks
from foveal.datasets.importing.records import ClickFile, Contents, RankFile
from foveal.datasets.reading.clicks import CLICKS, EXPORTED_CLICKS
from foveal.datasets.reading.ranks import RANKS, exchange_ranks, is_exchange, table_ranks
from foveal.datasets.reading.sheets import Sheet
from foveal.datasets.reading.sources import Source
from foveal.datasets.reading.tables import TABLE_SUFFIXES, NoTableError, json_table, read_table
from foveal.datasets.reading.text import JSON_SUFFIXES, read_json
from foveal.platform.errors import FovealError

DOCUMENT = re.compile(
    r"(.*/)?((licen[cs]e|readme|copying|notice|citation)[^/]*|[^/]*\.(md|rst|pdf|docx?|html?|bib|py|ipynb|m|sh))", re.I
)
SCHEMAS = (*cots_clicks.SCHEMAS, EXPORTED_CLICKS, CLICKS, RANKS, captions.CAPTIONS)


def claim_annotation_files(source: Source, contents: Contents) -> None:
    """Takes all that is left, so that no file goes unmentioned."""
    documents, unknown = [], []
    for name in contents.unclaimed:
        if DOCUMENT.fullmatch(name):
            documents.append(name)
        elif name.lower().endswith(TABLE_SUFFIXES):
            contents.readers.append(partial(_read, source, name))
        else:
            unknown.append(name)
    if documents:
        contents.notes.append(f"{and_more(documents)}: Not read, since it is a document or a program.")
    if unknown:
        contents.problems.append(f"{and_more(unknown)}: Foveal does not read this kind of file.")


def _read(source: Source, name: str, catalogue: Catalogue) -> Iterator[object]:
    content = source.read(name)
    if not content.strip() and name.lower().endswith(".txt"):
        return
    try:
        yield from _records(name, content, catalogue)
    except NoTableError as error:
        if not name.lower().endswith(".txt"):
            raise NoTableError(name, (CLICKS, RANKS, captions.CAPTIONS)) from error
        catalogue.notes.append(f"{name}: Not read, since it holds no table of clicks, ranks or captions.")


def _records(name: str, content: bytes, catalogue: Catalogue) -> Iterator[object]:
    digest = content_hash(content)
    if not name.lower().endswith(JSON_SUFFIXES):
        yield _table_record(read_table(name, content, *SCHEMAS), digest, catalogue)
        return
    data = read_json(name, content)
    if coco.is_coco(data):
        yield from coco.read_coco(name, data, catalogue)
        return
    try:
        yield _table_record(json_table(name, data, *SCHEMAS), digest, catalogue)
    except NoTableError:
        if is_exchange(data):
            yield RankFile(name, digest, exchange_ranks(name, data))
        elif captions.is_mapping(data):
            yield captions.from_mapping(name, data, catalogue)
        else:
            raise


def _table_record(sheet: Sheet, digest: str, catalogue: Catalogue) -> object:
    if sheet.schema in cots_clicks.SCHEMAS:
        return cots_clicks.read_clicks(sheet)
    if sheet.unused:
        catalogue.notes.append(f"{sheet.name}: These columns are not read: {', '.join(sheet.unused)}.")
    if sheet.schema is captions.CAPTIONS:
        return captions.from_table(sheet, catalogue)
    if sheet.schema is RANKS:
        return RankFile(sheet.name, digest, table_ranks(sheet), "simulated" in sheet and any(sheet.truths("simulated")))
    if "step" in sheet:
        raise FovealError(f"{sheet.name} holds cursor paths, not clicks. The dataset's ZIP carries both.")
    return ClickFile(digest, sheet)
