"""Ground truth from simulated annotators, and an open task in which to try the workbench."""

import numpy as np

from foveal.annotations.ranks.assignments import State, claim_images, save_answer
from foveal.annotations.ranks.freezing import freeze
from foveal.annotations.ranks.guidelines import GUIDELINES
from foveal.annotations.ranks.models import Task
from foveal.annotations.ranks.revisions import Stamp
from foveal.annotations.ranks.tasks import change_task, create_task
from foveal.datasets.models import Dataset
from foveal.demo.photographs import OUTLINES
from foveal.platform.models import User
from foveal.platform.projects import operator

ORDER = 20
# Nobody can sign up under a name with spaces, so these never stand for a person.
ANNOTATORS = [f"simulated {letter}" for letter in "ABC"]


def populate(dataset: Dataset) -> None:
    inactive = {"password": "!", "is_active": False}
    annotators = [User.objects.get_or_create(username=name, defaults=inactive)[0] for name in ANNOTATORS]
    task = _create(dataset, "Importance (simulated)", annotators, simulated=True)
    rng = np.random.default_rng(0)
    for annotator in annotators:
        while held := claim_images(task=task, annotator=annotator):
            for each in held:
                answer = _simulated_ranks(each.entry.image.path, rng)
                save_answer(
                    assignment=each, stamp=Stamp(0), state=State.DONE, answer=answer, seconds=rng.uniform(4, 12)
                )
    freeze(task=task, name="Simulated ranks", by=operator())
    change_task(task=task, is_open=False)
    _create(dataset, "Try the workbench", [operator()], simulated=False)


def _create(dataset: Dataset, name: str, annotators: list[User], *, simulated: bool) -> Task:
    return create_task(
        dataset=dataset,
        name=name,
        annotators=annotators,
        per_image=len(annotators),
        object_set=dataset.object_sets.first(),
        guideline=GUIDELINES["generic"].text,
        rank_descriptions=GUIDELINES["generic"].ranks,
        simulated=simulated,
    )


def _simulated_ranks(path: str, rng: np.random.Generator) -> dict[str, int]:
    """From how strongly each outline draws simulated attention, with noise. A label's strongest outline counts."""
    appeal = {label: weight for label, weight, _ in sorted(OUTLINES[path], key=lambda outline: outline[1])}
    return {
        label: int(np.clip(round(1 + 1.6 * np.log(weight) + rng.normal(0, 0.3)), 1, 4))
        for label, weight in appeal.items()
    }
