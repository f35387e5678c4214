"""The columns of a table of clicks or fixations, and the space that its coordinates are in."""

import re

from foveal.datasets.reading.sheets import IMAGE_NAMES, Schema
from foveal.platform.errors import FovealError

Space = tuple[float, float] | tuple[()]
"""The width and height that coordinates span. Empty for pixels."""

NAMED_SPACES: dict[str, Space] = {"pixels": (), "fractions": (1, 1), "percent": (100, 100)}
SPACE_HELP = "What click coordinates span: pixels (the default), fractions, percent, or a size such as 1024x768."

TEXT_DETAILS = ("device", "system", "browser", "pointer")
NUMBER_DETAILS = ("displayed_width", "displayed_height", "pixel_ratio")
TRUTH_DETAILS = ("was_hidden", "was_resized")
DETAILS = (*TEXT_DETAILS, *NUMBER_DETAILS, *TRUTH_DETAILS)
# These are read only from Foveal's own export, since in other files they may mean anything.
EXPORT_COLUMNS = ("source", "click", "step", *DETAILS)


def _axis(name: str) -> tuple[str, ...]:
    forms = ("{}_px", "{}_pixels", "click_{}", "fixation_{}", "fix_{}", "gaze_{}", "pos_{}", "{}_pos", "{}_coordinate")
    return tuple(form.format(name) for form in forms)


def _seconds(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}_{unit}" for name in names for unit in ("s", "sec", "seconds"))


CLICKS = Schema(
    "clicks",
    {"image": IMAGE_NAMES, "x": _axis("x"), "y": _axis("y")},
    {
        "participant": ("participant_id", "subject", "subject_id", "observer", "user", "user_id", "worker_id"),
        "order": ("fixation_index", "fixation_number"),
        "time_ms": ("time", "rt_ms", "rt", "response_time_ms", "response_time", *_seconds("time", "rt")),
        "duration_ms": ("duration", "fixation_duration_ms", "fixation_duration", *_seconds("duration")),
        "simulated": (),
    },
)
EXPORTED_CLICKS = Schema(
    "clicks", {**CLICKS.required, "left_out": ()}, {**CLICKS.optional, **dict.fromkeys(EXPORT_COLUMNS, ())}
)


def parse_space(text: str) -> Space | None:
    """None if no space is stated."""
    if not (text := text.strip().lower()):
        return None
    if text in NAMED_SPACES:
        return NAMED_SPACES[text]
    size = re.fullmatch(r"(\d{1,6}(?:\.\d{1,6})?)\s*[x×*]\s*(\d{1,6}(?:\.\d{1,6})?)", text)
    if not size or not (float(size[1]) and float(size[2])):
        raise FovealError(f"“{text}” is no coordinate space. Give pixels, fractions, percent, or a size like 1024x768.")
    return float(size[1]), float(size[2])
