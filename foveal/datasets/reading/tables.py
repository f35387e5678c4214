"""The one table reader."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from foveal.platform.errors import FovealError

if TYPE_CHECKING:
    import pandas as pd


def read_table(name: str, content: bytes, *, required: Sequence[str]) -> "pd.DataFrame":
    """Rows of a CSV or JSON file, indexed by their number in it, with column names in lower case."""
    import pandas as pd

    try:
        if name.lower().endswith(".json"):
            table = pd.read_json(io.BytesIO(content), dtype=False, encoding="utf-8-sig")
            table.index += 1
        else:
            table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
            table.index += 2
    except ValueError as error:
        raise FovealError(f"{name} cannot be read as a table: {error}") from error
    table.columns = [str(column).strip().lower() for column in table.columns]
    if missing := [column for column in required if column not in table.columns]:
        raise FovealError(f"{name} has no column called {' or '.join(missing)}.")
    return table
