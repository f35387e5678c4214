"""Saving a sheet without overwriting what was saved from elsewhere."""

from typing import NamedTuple

from foveal.annotations.ranks.models.tasks import SheetFields
from foveal.platform.errors import FovealError


class ConflictError(FovealError):
    """The sheet has changed since the sender read it."""


class Stamp(NamedTuple):
    """`revision` is the one that the sender last saw. A browser tab also names itself and counts its saves, so
    that it can go on when a reply was lost, and so that a request which arrives late does no harm."""

    revision: int
    window: str = ""
    sequence: int = 0

    def advance(self, row: SheetFields, conflict: str) -> bool:
        """Give the row its next revision, or return False if this save is already in it."""
        if self.window and self.window == row.window:
            if self.sequence <= row.sequence:
                return False
        elif self.revision != row.revision:
            raise ConflictError(conflict)
        row.revision, row.window, row.sequence = row.revision + 1, self.window, self.sequence
        return True
