"""The downloads that apps offer. Pages, the API and `foveal export` all serve this one list."""

import mimetypes
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Model
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from foveal.platform.errors import FovealError
from foveal.platform.tables import TABLE_FORMATS, Table

Writer = Callable[[Any], Iterable[bytes]]


@dataclass(frozen=True)
class Export:
    """`formats` maps a file extension to a function of the subject, such as a dataset or a run."""

    name: str
    title: str
    formats: Mapping[str, Writer]
    applies: Callable[[Any], bool]


_exports: defaultdict[type[Model], dict[str, Export]] = defaultdict(dict)


def register_export(
    subject: type[Model],
    name: str,
    title: str,
    formats: Mapping[str, Writer],
    applies: Callable[[Any], bool] = lambda subject: True,
) -> None:
    _exports[subject][name] = Export(name, title, formats, applies)


def as_table(build: Callable[[Any], Table]) -> dict[str, Writer]:
    """The CSV and JSON formats of a table."""

    def write(extension: str, subject: Model) -> Iterable[bytes]:
        return TABLE_FORMATS[extension](build(subject))

    return {extension: partial(write, extension) for extension in TABLE_FORMATS}


def exports_of(subject: Model) -> list[Export]:
    return [export for export in _exports[type(subject)].values() if export.applies(subject)]


def export_stream(subject: Model, name: str, extension: str) -> Iterable[bytes]:
    offered = {export.name: export for export in exports_of(subject)}
    if name not in offered:
        raise FovealError(
            f"This {subject._meta.verbose_name} has no export {name!r}. Choose from {', '.join(offered)}."
        )
    formats = offered[name].formats
    if extension not in formats:
        raise FovealError(f"The {name} export has no format {extension!r}. Choose from {', '.join(formats)}.")
    return formats[extension](subject)


def export_response(subject: Model, name: str, extension: str) -> StreamingHttpResponse:
    return download_response(export_stream(subject, name, extension), f"{subject}-{name}", extension)


def download_response(stream: Iterable[bytes], stem: str, extension: str) -> StreamingHttpResponse:
    name = slugify(stem, allow_unicode=True)[:150] or "download"
    disposition = content_disposition_header(True, f"{name}.{extension}")
    content_type = mimetypes.types_map.get(f".{extension}", "application/octet-stream")
    if content_type.startswith("text/"):
        content_type += "; charset=utf-8"
    return StreamingHttpResponse(stream, content_type=content_type, headers={"Content-Disposition": disposition})
