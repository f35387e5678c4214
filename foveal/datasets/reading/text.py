"""Bytes to text, text to JSON, and the one spelling of a label."""

import json
import re
from collections import Counter
from typing import Any

from charset_normalizer import from_bytes

from foveal.platform.errors import FovealError
from foveal.platform.nesting import TOO_DEEP, is_too_deep
from foveal.vision.labels import exchange_label

# What spreadsheets and editors save. Among all code pages, a few accents are too little to choose by.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_LABEL_LENGTH = 200
# Escapes are taken in turn, so that a whole surrogate pair, or a backslash before a “u”, is passed over.
ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(u0000|ud[89a-f]..))", re.IGNORECASE)


def decode_text(name: str, content: bytes) -> str:
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf"))
    match = max(matches, key=lambda match: match.multi_byte_usage, default=None)
    if match is None or "\0" in (text := str(match)):
        raise FovealError(f"{name} is not text in an encoding that Foveal reads, or holds NUL bytes. Save it as UTF-8.")
    if not text or text.isspace():
        raise FovealError(f"{name} is empty.")
    return text


def read_json(name: str, content: bytes) -> Any:
    """JSON Lines are read as a list."""
    text = decode_text(name, content)
    if not name.lower().endswith(JSON_SUFFIXES[1:]):
        return _parse(name, text)
    return [_parse(name, line, before) for before, line in enumerate(text.split("\n")) if line.strip()]


def _parse(name: str, text: str, lines_before: int = 0) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise FovealError(f"{name} has the key “{key}” twice in one object. Keep one.")
        return found

    if is_too_deep(text.encode()):
        raise FovealError(f"{name} {TOO_DEEP}.")
    if broken := next((match for match in ESCAPE.finditer(text) if match[1]), None):
        line = text.count("\n", 0, broken.start()) + 1 + lines_before
        raise FovealError(f"{name}, line {line}: {broken[0]} is not a character that text can hold. Remove it.")
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno + lines_before}, column {error.colno}"
        raise FovealError(f"{name}, {where}: This is not valid JSON ({error.msg}).") from error
    except ValueError as error:
        raise FovealError(f"{name} has a number that is too long.") from error


def as_text(cell: Any) -> str:
    """A spreadsheet holds the name 1001 as the number 1001.0."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell != cell:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def normal_label(label: str) -> str:
    """Lower case with underscores: “Traffic Light” and “traffic-light” are `traffic_light`."""
    return exchange_label(label)[:MAX_LABEL_LENGTH]
