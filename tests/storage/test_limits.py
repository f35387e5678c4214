import http.client
import io
import json
import struct
import sys
import zipfile
import zlib

import PIL.Image
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from foveal.annotations.clicks.studies import create_study
from foveal.datasets.importing.service import import_path
from foveal.datasets.reading.text import read_json
from foveal.platform.errors import FovealError
from foveal.platform.nesting import MAX_JSON_DEPTH, is_too_deep
from tests.datasets.samples import exported, unzipped, workbook
from tests.harness.deployment import Deployment
from tests.samples import encoded, photos, picture, write_files, zipped

MEGABYTE = bytes(2**20)


def png_claiming(width, height):
    content = bytearray(encoded(picture()))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


def zip_of_zeros(name, megabytes, stated=None):
    """Each full flush of Deflate stands alone, so one megabyte is compressed once and repeated."""
    packer = zlib.compressobj(9, wbits=-15)
    packed = (packer.compress(MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + packer.flush()
    content = bytearray(zipped({name: packed}))
    for method, size in ((8, 22), ((index := content.rindex(b"PK\x01\x02")) + 10, index + 24)):
        struct.pack_into("<H", content, method, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", content, size, stated or megabytes * 2**20)
    return bytes(content)


def zip_of_many(count):
    """Its end states that it has one entry."""
    content = zipped({"a.png": b""})
    start, end = content.index(b"PK\x01\x02"), bytearray(content[-22:])
    index = content[start:-22] * count
    struct.pack_into("<I", end, 12, len(index))
    return content[:start] + index + end


def bzipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.png", content)
    return buffer.getvalue()


def far_corner():
    files = unzipped(workbook(sheet=[["image", "x", "y"], ["photo0", 1, 2]]))
    sheet = "xl/worksheets/sheet1.xml"
    return zipped(files | {sheet: files[sheet].replace(b'r="C2"', b'r="XFD1048576"')})


def test_input_past_a_limit_is_refused_in_little_memory_and_time(embedded, tmp_path):
    cases = {
        "wide.png": (png_claiming(12_000, 10_001), "limit of 120 megapixels"),
        "vast.png": (png_claiming(60_000, 60_000), "limit of 120 megapixels"),
        "bomb.zip": (zip_of_zeros("a.png", 1000), "limit of 100 times its size"),
        "bomb.xlsx": (zip_of_zeros("xl/sharedStrings.xml", 1000), "limit of 100 times its size"),
        "understated.zip": (zip_of_zeros("a.png", 1000, stated=100), "Bad CRC"),
        "bzip2.zip": (bzipped(MEGABYTE), "not compressed with Deflate"),
        "many.zip": (zip_of_many(500_001), "limit of 500,000 files"),
        "corner.xlsx": (far_corner(), "too large"),
        "deep.json": (b"[" * 2_000_000, "limit of 100 levels"),
        "huge.csv": (b"", "limit of 1 GB per file"),
    }
    folder = write_files(tmp_path / "inputs", {name: content for name, (content, _) in cases.items()})
    with (folder / "huge.csv").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    capped = Deployment(tmp_path, (sys.executable, "-m", "tests.storage.capped"), **embedded.environment)
    done = capped.run(write_files(tmp_path / "photos", photos(1)), *folder.iterdir())
    refusals = json.loads(done.stdout)
    assert {name: refusals[name] for name, (_, cause) in cases.items() if cause not in refusals[name]} == {}
    assert embedded.sql("SELECT count(*) FROM datasets_image") == [(1,)]


def test_a_request_past_a_limit_is_refused_before_its_body_is_sent(embedded):
    embedded.serve("--no-workers")
    cookie = {"Cookie": f"foveal_session={embedded.signed_in().cookies['foveal_session']}"}
    token, files = {"Authorization": embedded.session.headers["Authorization"]}, "multipart/form-data; boundary=b"
    for path, headers, kind, length, status, cause in [
        ("/api/imports", token, files, 20 * 2**30 + 1, 413, "limit of 20 GB"),
        ("/api/imports", {}, files, 2**30, 401, "credentials"),
        ("/api/runs", token, "application/json", 3 * 2**20, 413, "limit of 2.5 MB"),
        ("/projects/default/import/", cookie, files, 20 * 2**30 + 1, 413, "limit of 20 GB"),
        ("/projects/default/import/", {}, files, 2**30, 413, "Sign in"),
    ]:
        connection = http.client.HTTPConnection("127.0.0.1", embedded.port, timeout=60)
        connection.request("POST", path, headers=headers | {"Content-Type": kind, "Content-Length": str(length)})
        response = connection.getresponse()
        assert (response.status, cause in response.read().decode()) == (status, True), (path, cause)
        connection.close()


def test_the_api_refuses_deep_json(researcher):
    response = researcher.post("/api/runs", "[" * 100_000, content_type="application/json")
    assert (response.status_code, "limit of 100 levels" in response.text) == (400, True)


@given(st.lists(st.text('[]{}"\\a', max_size=6), min_size=1, max_size=5), st.sampled_from([0, 1]))
def test_depth_counts_only_brackets_outside_strings(texts, beyond):
    value = texts
    for level in range(MAX_JSON_DEPTH - 1 + beyond):
        text = texts[level % len(texts)]
        value = {text: value} if level % 2 else [text, value, []]
    assert is_too_deep(json.dumps(value).encode()) == bool(beyond)


@pytest.mark.parametrize("escape", ["\\u0000", "\\ud83d", "\\uDE00"])
def test_json_with_a_character_that_no_database_holds_names_its_line(escape):
    assert read_json("a.json", f'["\\{escape}", "\\ud83d\\uDE00"]'.encode()) == [escape, "😀"]
    with pytest.raises(FovealError, match=rf"a.json, line 2: \{escape} is not a character"):
        read_json("a.json", f'[\n"dog{escape}"]'.encode())


def test_no_name_in_a_zip_leads_out_of_a_folder_on_the_way_in_or_out(project, tmp_path, settings):
    names = ["../../up.png", f"{tmp_path}/absolute.png", "a\\..\\..\\windows.png", "C:\\drive.png", "x/.. /spaced.png"]
    path = write_files(tmp_path / "in", {"a.zip": zipped({name: encoded(picture()) for name in names})}) / "a.zip"
    dataset = import_path(project=project, name="escapes", path=path, quiet=True).dataset
    assert dataset.images.count() == 4
    written = {each for each in tmp_path.rglob("*") if each.is_file()} - {path}
    assert {each.parent.parent for each in written} == {settings.MEDIA_ROOT / project.folder / "content"}
    assert not [name for name in unzipped(exported(dataset, "dataset", "zip")) if ".." in name or ":" in name]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIF"])
def test_participants_get_pictures_without_exif_or_location(import_files, client, member, kind):
    exif = PIL.Image.Exif()
    exif[0x013B], exif[0x0112], exif[0x8825] = "Secret artist", 6, {1: "N", 2: (35.0, 54.0, 9.0), 18: "Secret datum"}
    extras = {"xmp": b"<x:xmpmeta>Secret street</x:xmpmeta>", "comment": b"Secret remark"}
    original = encoded(picture(), kind, exif=exif.tobytes(), **extras)
    assert b"Secret artist" in original
    dataset = import_files({f"photo.{kind.lower()}": original}).dataset
    study = create_study(dataset=dataset, name="Study", state="open")
    joining = {"browser_key": "k" * 16, "device": "phone"}
    batch = client.post(f"{study.participant_path}/join", joining, "application/json").json()
    served = [client.get(url).content for url in [batch["trials"][-1]["url"], *batch["separators"]]]
    served += member("researcher").get(reverse("image-thumbnail", args=[dataset.images.get().pk])).streaming_content
    assert b"Secret" not in b"".join(served)
    shown = PIL.Image.open(io.BytesIO(served[0]))
    assert (shown.size, [marker for marker, _ in shown.applist]) == ((120, 160), ["APP0"])
