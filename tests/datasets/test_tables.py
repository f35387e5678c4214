import json
from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveal.datasets.reading.clicks import CLICKS
from foveal.datasets.reading.ranks import read_ranks
from foveal.datasets.reading.tables import read_table
from foveal.platform.errors import FovealError
from foveal.platform.tables import Table, csv_stream
from tests.datasets.samples import workbook

CLEAN = "image,x,y\ncafé.jpg,10.5,20\n1001,1234.25,7\n"
ROWS = [["image", "x", "y"], ["café.jpg", 10.5, 20], [1001, 1234.25, 7]]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAVED = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "german.csv": "sep=;\nimage;x;y\ncafé.jpg;10,5;20\n1001;1.234,25;7\n",
    "quoted-commas.csv": 'image,x,y\ncafé.jpg,"10,5",20\n1001,"1 234,25",7\n',
    "thousands.csv": 'image,x,y\ncafé.jpg,10.5,20\n1001,"1,234.25",7\n',
    "title.csv": "Clicks, first wave\n\n,,\n" + CLEAN.replace("20\n", "20\n\n,,\n"),
    "case.CSV": " File Name , X (px), Y \ncafé.jpg , 10.5 , 20\n1001,1234.25,7,,\n",
    "joined.csv": CLEAN.replace("1001", "image,x,y\n1001"),
    "index.csv": ",y,image,x\n0,20,café.jpg,10.5\n1,7,1001,1234.25",
    "book.xlsx": workbook(Notes=[["Read me"]], Data=[["A title"], [], *([None, *row] for row in ROWS)]),
    "records.json": json.dumps(RECORDS).encode("utf-16"),
    "wrapped.json": json.dumps({"study": "one", "clicks": RECORDS}),
    "columns.json": json.dumps({key: {str(n): row[key] for n, row in enumerate(RECORDS)} for key in ROWS[0]}),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
}


def read(name, content):
    return read_table(name, content.encode() if isinstance(content, str) else content, CLICKS)


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(name):
    sheet = read(name, SAVED[name])
    assert sheet.text("image") == ["café.jpg", "1001"]
    assert (sheet.numbers("x").tolist(), sheet.numbers("y").tolist()) == ([10.5, 1234.25], [20, 7])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'Title\n\nimage,x,y\na,1,2\nb,"1,234",2', "a.csv, row 5: The x “1,234” may have a decimal mark"),
        ("a.csv", "image;x;y\na;1.234;2", "row 2: The x “1.234” may have a decimal mark"),
        ("a.csv", "image,x,y\na,10,5,20,5", "row 2: It has more cells than the header"),
        ("a.csv", "image,x,y\n\na,left,2", "row 3: The x “left” is not a number"),
        ("a.csv", "image,x,y\na,1e999,2", "row 2: The x “1e999” is too large"),
        ("a.csv", 'image,x,y\na,1,2\n"b,1,2\nc,1,2', "row 3: A quotation mark"),
        ("a.csv", "image,x,X,y\na,1,2,3", "two columns called x"),
        ("a.csv", "image,x\na,1", "clicks need image, x, y"),
        ("a.csv", "image,x,y\n", "no rows"),
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", bytes(range(256)), "not text"),
        ("a.xlsx", CLEAN, "not a workbook"),
        ("a.xlsx", workbook(One=ROWS, Two=ROWS), "each of the sheets One, Two"),
        ("a.json", '[\n{"image": "a",}]', "a.json, line 2"),
        ("a.json", '[{"image": "a", "x": [1], "y": 2}]', "item 1: The x “[1]” is not a number"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "bytes",
)
def test_an_ambiguous_or_broken_table_is_refused_with_file_row_and_cause(name, content, message):
    with pytest.raises(FovealError) as refusal:
        read(name, content).numbers("x")
    assert message in str(refusal.value)


def test_other_numbers_settle_what_a_comma_before_three_digits_means():
    assert read("a.csv", 'image,x,y\na,"1,234","2,5"').numbers("x") == 1.234
    assert read("a.csv", 'image,x,y\na,"1,234",2.5').numbers("x") == 1234
    assert read("a.csv", "image;x;y\na;1.234;2,5").numbers("x") == 1234
    assert isnan(read("a.csv", "image,x,y\na,NA,2").numbers("x")[0])


@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(' \n,;"=-@'), min_size=1)))
def test_exported_text_comes_back_as_it_was(texts):
    texts = ["=1+1", *(text.strip() for text in texts if not text.strip().startswith("'"))]
    content = b"".join(csv_stream(Table(["image", "x", "y"], [(text, -1.5, 2) for text in texts])))
    assert b"\n'=1+1," in content
    assert read("a.csv", content).text("image") == texts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", '{"a.jpg": {"Traffic Light": 4, "dog": "0"}, "b": {}}'),
        ("r.csv", "Image;Label;Rank\na.JPG;traffic-light;4,0\na;DOG;0\na;dog;0\nb;;\n"),
        (
            "r.json",
            '[{"image": "a", "label": "traffic_light", "rank": 4}, {"image": "a", "label": "dog", "rank": 0},'
            '{"image": "b"}]',
        ),
    ],
)
def test_ranks_read_the_same_from_each_format(name, content):
    assert read_ranks(name, content.encode()) == {"a": {"traffic_light": 4, "dog": 0}, "b": {}}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", "image,label,rank\na,dog,5", "r.csv, row 2: The rank of dog is “5”"),
        ("r.csv", "image,label,rank\na,dog,2.5", "whole number from 0 to 4"),
        ("r.csv", "image,label,rank\na,dog,", "The rank of dog is missing"),
        ("r.csv", "image,label,rank\na,dog,1\na,Dog,2", "row 3: dog in a is ranked both 1 and 2"),
        ("r.json", '{"a": {"dog": true}}', "image “a”: The rank of dog is “True”"),
        ("r.json", '{"a": {"dog": 1, "dog": 2}}', "the key “dog” twice"),
        ("r.json", '{"a": {"dog": 1}, "b": 3}', "image “b”: Its ranks must be an object"),
    ],
)
def test_a_wrong_rank_is_refused_with_its_place(name, content, message):
    with pytest.raises(FovealError) as refusal:
        read_ranks(name, content.encode())
    assert message in str(refusal.value)
