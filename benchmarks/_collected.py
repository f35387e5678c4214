"""A finished study and a finished task, both simulated, written straight to the database. Runs in `foveal shell`."""

import numpy as np
from django.db import transaction
from django.utils import timezone

from benchmarks._inputs import CLICKS_PER_IMAGE, HEIGHT, WIDTH
from foveal.annotations.clicks.crowd.counts import recount as recount_study
from foveal.annotations.clicks.cursor import pack_path
from foveal.annotations.clicks.models import Click, Participation
from foveal.annotations.clicks.studies import create_study
from foveal.annotations.ranks.forms import new_task_arguments
from foveal.annotations.ranks.models import Assignment
from foveal.annotations.ranks.review import recount
from foveal.annotations.ranks.sheets import Outline, Sheet, pinned_outlines
from foveal.annotations.ranks.tasks import create_task
from foveal.datasets.models import Dataset
from foveal.platform.bulk import insert_rows
from foveal.platform.models import Membership, User

BATCH = 10
SCREEN = {"displayed_width": 390, "displayed_height": 292.5, "pixel_ratio": 3}
SCREEN |= {"was_hidden": False, "was_resized": False}


@transaction.atomic
def collect(name: str) -> None:
    dataset, rng = Dataset.objects.get(name=name), np.random.default_rng(0)
    _study(dataset, rng)
    _task(dataset, rng)


def _study(dataset: Dataset, rng: np.random.Generator) -> None:
    """Each round shows every image once. One participant in six has a mouse, whose paths have 12 points."""
    study = create_study(dataset=dataset, name="Simulated", simulated=True, target_clicks=CLICKS_PER_IMAGE)
    stimuli, now = np.array(study.stimuli.values_list("pk", "image")), timezone.now()
    shared = {"study": study, "joined_at": now, "seen_at": now, "finished": True, "holds_places": False}
    shared |= {"answered": list(range(BATCH)), "system": "Android", "browser": "Chrome Mobile"}
    paths = [pack_path(points) for points in rng.uniform(0, HEIGHT, (BATCH, 12, 3))]
    columns = ["source_id", "participation_id", "participant", "device", "system", "browser", *SCREEN]
    columns += ["image_id", "order", "cursor_path", "x", "y", "time_ms"]
    for turn in range(CLICKS_PER_IMAGE):
        batches = [
            Participation(
                **dict.fromkeys(["token", "person", "label"], f"P{turn}-{number}"),
                device="phone" if (turn + number) % 6 else "desktop",
                trials=[{"stimulus": stimulus, "image": image} for stimulus, image in shown],
                **shared,
            )
            for number, shown in enumerate(rng.permutation(stimuli).reshape(-1, BATCH, 2).tolist())
        ]
        answers = iter(rng.uniform(0, (WIDTH - 1, HEIGHT - 1, 3000), (len(stimuli), 3)).round(2).tolist())
        rows = [
            (
                *(study.source_id, each.pk, each.label, each.device, each.system, each.browser, *SCREEN.values()),
                *(trial["image"], place + 1, paths[place] if each.device == "desktop" else None, *next(answers)),
            )
            for each in Participation.objects.bulk_create(batches)
            for place, trial in enumerate(each.trials)
        ]
        insert_rows(Click, columns, rows)
    recount_study(study)


def _task(dataset: Dataset, rng: np.random.Generator) -> None:
    """Two annotators rank every image, and on every tenth both draw an object."""
    people = [User.objects.create(username=f"simulated {letter}") for letter in "AB"]
    Membership.objects.bulk_create(Membership(project=dataset.project, user=each, role="annotator") for each in people)
    asked = new_task_arguments(dataset=dataset, name="Simulated", annotators=[each.username for each in people])
    for number, entry in enumerate(create_task(**asked, simulated=True).entries.select_related("image")):
        pinned = pinned_outlines(entry)
        sheet = Sheet(pinned if number % 10 else [*pinned, Outline("new-1", "drawn", pinned[0].mask, True)], None)
        for person in people:
            answer = {label: int(rng.integers(0, 5)) for label in sheet.labels}
            work = {"answer": answer, "edits": sheet.edits_of(pinned), "seconds": rng.uniform(4, 12)}
            Assignment.objects.create(entry=entry, annotator=person, state=Assignment.State.DONE, **work)
        recount(entry)
