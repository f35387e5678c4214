"""Numbers as people write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from math import nan
from typing import Any

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."}
SPELLING = str.maketrans({"−": "-"} | dict.fromkeys(" \u00a0\u202f\u2009'’", ""))
# 1,234 and 1.234 are each either about one or about a thousand.
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
FORMS = {
    point: re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{point}\d*)?(?<=[\d.,])([eE][+-]?\d+)?")
    for point, group in (".,", ",.")
}


def decimal_marks(cells: Iterable[Any]) -> set[str]:
    """The decimal marks that some cell leaves no doubt about."""
    found: set[str] = set()
    for text in (cell.translate(SPELLING) for cell in cells if isinstance(cell, str) and not cell.isdecimal()):
        marks = [mark for mark, form in FORMS.items() if form.fullmatch(text)]
        if len(marks) == 1:
            found.update(marks)
    return found


def parse_number(cell: Any, decimal_mark: str = "") -> float:
    """NaN for an empty cell. The mark only settles what is ambiguous. Raises a ValueError that says why not."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    text = "" if cell is None else str(cell).strip().translate(SPELLING)
    if text.lower() in MISSING:
        return nan
    marks = [mark for mark, form in FORMS.items() if form.fullmatch(text)]
    if not marks or not any(map(str.isdecimal, text)):
        raise ValueError("is not a number")
    if AMBIGUOUS.fullmatch(text):
        if not decimal_mark:
            raise ValueError("may have a decimal mark or a thousands separator. Save it without separators")
        marks = [decimal_mark]
    return float(text.replace("," if marks[0] == "." else ".", "").replace(",", "."))
