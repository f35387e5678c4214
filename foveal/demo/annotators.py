"""Ground truth from simulated annotators, and an open task in which to try the workbench."""

from collections.abc import Callable

import numpy as np

from foveal.annotations.ranks.assignments import State, claim_images, save_answer
from foveal.annotations.ranks.freezing import freeze
from foveal.annotations.ranks.guidelines import GUIDELINES
from foveal.annotations.ranks.models import Task
from foveal.annotations.ranks.revisions import Stamp
from foveal.annotations.ranks.tasks import change_task, create_task
from foveal.datasets.models import Dataset, Image, ImageObject
from foveal.demo.names import OPEN_TASK, ORDER_TASK, ORDERS, RANK_TASK, RANKS
from foveal.demo.photographs import OUTLINES
from foveal.platform.models import User
from foveal.platform.projects import operator

# Nobody can sign up under a name with spaces, so these never stand for a person.
ANNOTATORS = [f"simulated {letter}" for letter in "ABC"]


def add_tasks(dataset: Dataset) -> None:
    inactive = {"password": "!", "is_active": False}
    annotators = [User.objects.get_or_create(username=name, defaults=inactive)[0] for name in ANNOTATORS]
    _simulate(_create(dataset, RANK_TASK, "generic", annotators), _simulated_ranks, RANKS)
    _create(dataset, OPEN_TASK, "generic", [operator()], simulated=False)
    _simulate(_create(dataset, ORDER_TASK, "order", annotators), _simulated_order, ORDERS)


def _create(dataset: Dataset, name: str, template: str, annotators: list[User], *, simulated: bool = True) -> Task:
    return create_task(
        dataset=dataset,
        name=name,
        annotators=annotators,
        per_image=len(annotators),
        object_set=dataset.object_sets.first(),
        kind=GUIDELINES[template].kind,
        guideline=GUIDELINES[template].text,
        rank_descriptions=GUIDELINES[template].ranks,
        simulated=simulated,
    )


def _simulate(task: Task, answer_for: Callable[[Image, np.random.Generator], object], frozen_as: str) -> None:
    rng = np.random.default_rng(0)
    for annotator in task.annotators.order_by("username"):
        while held := claim_images(task=task, annotator=annotator):
            for each in held:
                answer = answer_for(each.entry.image, rng)
                save_answer(
                    assignment=each, stamp=Stamp(0), state=State.DONE, answer=answer, seconds=rng.uniform(4, 12)
                )
    freeze(task=task, name=frozen_as, by=operator())
    change_task(task=task, is_open=False)


def _simulated_ranks(image: Image, rng: np.random.Generator) -> dict[str, int]:
    """From how strongly each outline draws simulated attention, with noise. A label's strongest outline counts."""
    appeal = {label: weight for label, weight, _ in sorted(OUTLINES[image.path], key=lambda outline: outline[1])}
    return {
        label: int(np.clip(round(1 + 1.6 * np.log(weight) + rng.normal(0, 0.3)), 1, 4))
        for label, weight in appeal.items()
    }


def _simulated_order(image: Image, rng: np.random.Generator) -> list[str]:
    keys = map(str, ImageObject.objects.filter(image=image).order_by("pk").values_list("pk", flat=True))
    appeal = {
        key: weight * rng.lognormal(0, 0.3) for key, (_, weight, _) in zip(keys, OUTLINES[image.path], strict=True)
    }
    return sorted(appeal, key=appeal.__getitem__, reverse=True)
