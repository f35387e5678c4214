"""Users' text stays text. The project's every name, label and note is an attempt to be something else."""

import csv
import io
import json
import re
import zipfile
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.etree import ElementTree

import pytest

from foveal.platform.exports import download_response
from foveal.platform.tables import Table, csv_stream
from tests.harness.crawl import visit
from tests.platform.world import HOSTILE, MARK


def file_name(headers):
    message = Message()
    message["Content-Disposition"] = headers.get("Content-Disposition", "")
    return message.get_filename("")


def downloads(visits, extension):
    """Those inside archives too."""
    found = []
    for each in visits:
        if file_name(each.headers).endswith(".zip"):
            archive = zipfile.ZipFile(io.BytesIO(each.content))
            found += [(each.url, archive.read(name)) for name in archive.namelist() if name.endswith(extension)]
        elif file_name(each.headers).endswith(extension):
            found.append((each.url, each.content))
    return [(url, content.decode("utf-8-sig")) for url, content in found]


def assert_plain(page_visit):
    assert f"<{MARK}" not in page_visit.content.decode(), page_visit.url
    assert not [name for name in page_visit.page.attributes if MARK in name], page_visit.url


def test_every_link_leads_somewhere(visits):
    assert [(each.url, each.status) for each in visits if each.status >= 400] == []


def test_in_pages(visits):
    pages = [each for each in visits if each.page]
    for each in pages:
        assert_plain(each)
        assert "default-src 'self'" in each.headers["Content-Security-Policy"]
    assert sum(f"&lt;{MARK}&gt;".encode() in each.content for each in pages) > 30


def test_in_charts_whose_labels_plotly_reads_as_html(visits):
    charts = [(each.url, json.dumps(json.loads(chart))) for each in visits if each.page for chart in each.page.charts]
    assert [url for url, chart in charts if f"<{MARK}" in chart] == []
    assert any(f"&lt;{MARK}" in chart for _, chart in charts)


def test_in_queries(owner, visits):
    fields = {}
    for each in visits:
        parts = urlsplit(each.url)
        names = {*dict(parse_qsl(parts.query)), *(each.page.query_fields if each.page else ())}
        fields.setdefault(parts.path, set()).update(names)
    tried = [
        visit(owner.get, f"{path}?{urlencode({name: HOSTILE})}") for path, names in fields.items() for name in names
    ]
    assert [each.url for each in tried if each.status >= 500] == []
    for each in tried:
        if each.page:
            assert_plain(each)
    assert len(tried) > 20
    assert owner.get("/api/datasets?project=%00").status_code == 400


def test_in_file_names_and_headers(visits):
    names = [name for each in visits if (name := file_name(each.headers))]
    assert [name for name in names if not re.fullmatch(r"\w[\w.-]*", name)] == []
    assert any(MARK in name and "ž" in name for name in names)
    for each in visits:
        assert each.headers["X-Content-Type-Options"] == "nosniff"
        if file_name(each.headers).endswith(".zip"):
            for path in map(PurePosixPath, zipfile.ZipFile(io.BytesIO(each.content)).namelist()):
                assert not path.is_absolute()
                assert ".." not in path.parts


@pytest.mark.parametrize("name", ["a\r\nSet-Cookie: b=c", "../../a", 'a"; filename="b.exe', "a\u202egpj", "..."])
def test_no_name_escapes_its_header(name):
    assert re.fullmatch(r"\w[\w-]*\.csv", file_name(download_response([], name, "csv").headers))


def test_in_csv(visits):
    tables = downloads(visits, ".csv")
    cells = [(url, cell) for url, text in tables for row in csv.reader(io.StringIO(text, newline="")) for cell in row]
    assert {url for url, cell in cells if cell.startswith("=")} == set()
    assert len({url for url, cell in cells if cell.startswith("'=1+")}) > 10


def test_only_text_is_defused_in_csv():
    texts = ["=A1", "+1", "-x", "@a", "\t=1", "\r=1", 'a,"=b"\n=c']
    written = b"".join(csv_stream(Table(["=name"], [[each] for each in (*texts, -1.5)]))).decode("utf-8-sig")
    cells = [cell for [cell] in csv.reader(io.StringIO(written, newline=""))]
    assert cells == ["'=name", *(f"'{text}" for text in texts[:-1]), texts[-1], "-1.5"]


def test_in_latex_and_svg(visits):
    files = (text for _, text in downloads(visits, ".tex"))
    tables = [table for text in files for table in re.findall(r"begin\{table\}.*?end\{table\}", text, re.DOTALL)]
    assert any(MARK in table for table in tables)
    for body in tables:
        assert f"\\{MARK}" not in body
        assert f"<{MARK}" not in body
        assert not re.search(r"(?<!\\)%", body)
        rows = [line for line in body.splitlines() if line.endswith(r"\\")]
        assert len({len(re.findall(r"(?<!\\)&", row)) for row in rows}) == 1
    for _, text in downloads(visits, ".svg"):
        assert not [each for each in ElementTree.fromstring(text).iter() if MARK in each.tag]
