"""What a table of clicks means: which images, which pixels, which units."""

import numpy as np

from foveal.annotations.clicks.models import Click
from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import ClickFile
from foveal.datasets.reading.clicks import NUMBER_DETAILS, TEXT_DETAILS, TRUTH_DETAILS
from foveal.datasets.reading.sheets import plain_name
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array

# Nobody answers or fixates this fast, so a column without a unit that stays below it is in seconds.
LEAST_MILLISECONDS = {"time_ms": 60, "duration_ms": 20}
A_DAY_MS = 86_400_000


class ClickTable:
    """Arrays have an entry for every row of the file. `kept` indexes the rows that can be stored."""

    def __init__(self, file: ClickFile, catalogue: Catalogue) -> None:
        self.file, self.sheet, self.catalogue = file, file.sheet, catalogue
        names = self.sheet.text("image")
        found = catalogue.resolve(self.sheet.name, names, lambda name: self.sheet.where(names.index(name)))
        self.paths = np.array([found.get(name, "") for name in names], object)
        self._place(np.array([catalogue.shapes.get(path, (1, 1)) for path in self.paths], float)[:, ::-1])
        self.columns: dict[str, Array] = {"x": self.points[:, 0], "y": self.points[:, 1]}
        self._read_times()
        self._read_details()
        self.has_fixations = "duration_ms" in self.columns and not np.isnan(self.columns["duration_ms"]).all()
        sources = self.sheet.text("source") if "source" in self.sheet else [""] * len(names)
        simulated = self.sheet.truths("simulated") if "simulated" in self.sheet else [False] * len(names)
        self.sources: dict[tuple[str, bool], int] = {}
        """A number for each source's name and whether it is simulated."""
        pairs = zip(sources, map(bool, simulated), strict=True)
        self.source_numbers = np.fromiter((self.sources.setdefault(pair, len(self.sources)) for pair in pairs), int)

    def _place(self, sizes: Array) -> None:
        sheet, known = self.sheet, self.paths != ""
        points = np.column_stack([sheet.numbers("x"), sheet.numbers("y")])
        space = self.file.space if self.catalogue.space is None else self.catalogue.space
        if space is None and "left_out" not in sheet and _look_like_fractions(points):
            raise FovealError(
                f"{sheet.where(0)}: The coordinates lie between 0 and 1, so they may be fractions of the image. "
                "State the coordinate space as fractions, or as pixels."
            )
        self.scales = sizes / space if space else np.ones_like(sizes)
        self.points = points * sizes / space if space else points
        if space:
            # The far edge of a stated space, such as 100%, is on the last pixel.
            self.points = np.where(points == space, sizes - 0.5, self.points)
        missing = np.isnan(self.points).any(axis=1)
        inside = ((self.points >= 0) & (self.points < sizes)).all(axis=1)
        self.kept = np.flatnonzero(known & inside)
        causes = {
            "The point is missing.": known & missing,
            "The point is outside its image. If the coordinates are not pixels, state their space.": (
                known & ~missing & ~inside
            ),
        }
        problems = [f"{sheet.where(*np.flatnonzero(rows))}: {cause}" for cause, rows in causes.items() if rows.any()]
        if not self.kept.size:
            raise FovealError(" ".join(problems))
        self.catalogue.problems += problems
        unit = f"a space of {space[0]:g} × {space[1]:g}" if space else "pixels"
        read = ", ".join(sheet.headings.values())
        self._note(f"{len(self.kept):,} clicks in {unit}, from the columns {read}.")

    def _read_times(self) -> None:
        for column in filter(self.sheet.__contains__, LEAST_MILLISECONDS):
            heading = self.sheet.headings[column]
            if any(":" in text for text in map(str, self.sheet.columns[column][:100])):
                values = np.array([np.inf])
            else:
                values = self.sheet.numbers(column)
            if (longest := np.nanmax(values, initial=0)) > A_DAY_MS:
                self.catalogue.problems.append(
                    f"{self.sheet.name}: The column {heading} holds times of day, not milliseconds, and is not read."
                )
                continue
            unit = plain_name(heading)
            if not unit.endswith("ms") and (unit.endswith(("s", "sec")) or 0 < longest < LEAST_MILLISECONDS[column]):
                values = (values * 1000).round(6)
                self._note(f"The column {heading} is read as seconds.")
            self.columns[column] = values

    def _read_details(self) -> None:
        sheet = self.sheet
        if "order" in sheet:
            order = self.columns["order"] = sheet.numbers("order")
            self._refuse((order % 1 > 0) | (abs(order) >= 2**31), "order", "is not a whole number of up to nine digits")
        if "left_out" in sheet:
            flags = self.columns["flag"] = np.array([flag.lower() for flag in sheet.text("left_out")], object)
            reasons = ", ".join(Click.Flag.values)
            self._refuse(~np.isin(flags, ["", *Click.Flag.values]), "left_out", f"is none of: {reasons}")
        for column in filter(sheet.__contains__, ("participant", *TEXT_DETAILS)):
            texts = self.columns[column] = np.array(sheet.text(column), object)
            if limit := getattr(Click._meta.get_field(column), "max_length", None):
                self._refuse(np.array([len(text) > limit for text in texts]), column, f"has over {limit} characters")
        self.columns |= {column: sheet.numbers(column) for column in NUMBER_DETAILS if column in sheet}
        self.columns |= {column: np.array(sheet.truths(column), object) for column in TRUTH_DETAILS if column in sheet}

    def _refuse(self, wrong: Array, column: str, cause: str) -> None:
        if wrong.any():
            raise self.sheet.error(int(wrong.argmax()), column, cause)

    def _note(self, text: str) -> None:
        self.catalogue.notes.append(f"{self.sheet.name}: {text}")


def _look_like_fractions(points: Array) -> bool:
    """Eye trackers report a little beyond the edges, too."""
    return bool(np.nanmax(abs(points), initial=0) < 2 and (points % 1 > 0).any())
