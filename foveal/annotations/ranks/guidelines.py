"""The built-in guidelines, which a task starts from."""

from typing import NamedTuple

from foveal.annotations.ranks.models import RankKind


class Guideline(NamedTuple):
    title: str
    kind: RankKind
    text: str
    ranks: tuple[str, ...] = ()
    """The descriptions of ranks 0 to 4."""


IGNORE = "Not in the image, or wrongly labelled."

GUIDELINES = {
    "generic": Guideline(
        "General importance",
        RankKind.CATEGORIES,
        "How much would it matter to the meaning of this image if each kind of object were lost or blurred?",
        (
            IGNORE,
            "Background that could be replaced unnoticed.",
            "Context that helps to set the scene.",
            "Closely involved with the main subject.",
            "The main subject.",
        ),
    ),
    "face": Guideline(
        "Face recognition",
        RankKind.CATEGORIES,
        "How much does each kind of object matter for recognising the people in this image by their faces?",
        (
            IGNORE,
            "Everything else.",
            "Worn or carried by a person, away from the face.",
            "On or near the face, such as glasses, a hat or a tie.",
            "The face, or a person whose face is visible.",
        ),
    ),
    "order": Guideline(
        "Order of attention",
        RankKind.ORDER,
        "Number the objects in the order in which they draw your attention. Leave out those that do not stand out.",
    ),
}
