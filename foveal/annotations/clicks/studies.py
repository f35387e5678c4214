"""A researcher's changes to a study."""

import random
from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from foveal.annotations.clicks.crowd.batches import frames_per_scene
from foveal.annotations.clicks.crowd.counts import recount
from foveal.annotations.clicks.crowd.database import study_locked
from foveal.annotations.clicks.crowd.recruitment import check_recruitment
from foveal.annotations.clicks.crowd.votes import stopping_rule
from foveal.annotations.clicks.models import Device, Stimulus, Study
from foveal.datasets.models import Dataset
from foveal.datasets.selection import images_of
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError

SETTINGS = {
    "What participants see": ("name", "subset", "instructions", "consent", "prompt"),
    "Trials": (
        "batch_size",
        "attention_checks",
        "separator_count",
        "separator_ms",
        "separators",
        "practice",
        "devices",
    ),
    "When to stop": ("target", "target_clicks", "min_clicks", "confidence", "silence_minutes"),
    "Recruitment": (
        "recruiter",
        "batches_per_person",
        "batches_per_network",
        "completion_code",
        "no_consent_code",
        "failed_code",
        "id_parameter",
        "completion_url",
    ),
}
SETTING_NAMES = [name for names in SETTINGS.values() for name in names]
CLEANING_RULES = ("fastest_ms", "slowest_ms")
# Clicks collected before and after a change to one of these would not mean the same.
LOCKED_ONCE_BEGUN = {
    *("subset", "instructions", "consent", "prompt", "batch_size", "separator_count", "separator_ms", "separators"),
    *("practice", "attention_checks", "recruiter", "id_parameter"),
}


def has_begun(study: Study) -> bool:
    return bool(study.pk) and study.participations.exists()


@transaction.atomic
def create_study(*, dataset: Dataset, simulated: bool = False, **settings: Any) -> Study:
    study = Study(dataset=dataset, source=dataset.click_sources.create(simulated=simulated))
    _apply(study, settings)
    return study


def change_study(study: Study, **settings: Any) -> Study:
    with study_locked(study.key):
        current = Study.objects.get(pk=study.pk)
        locked = LOCKED_ONCE_BEGUN if has_begun(current) else ()
        if changed := [name for name in settings if name in locked and settings[name] != getattr(current, name)]:
            raise FovealError(
                f"People have taken part, so {', '.join(changed)} cannot change. Create a new study instead."
            )
        _apply(current, settings)
        return current


def set_state(study: Study, state: Study.State) -> Study:
    """Pausing and closing stop arrivals. Anyone who has begun can still finish."""
    if state == Study.State.DRAFT:
        raise FovealError("A study cannot go back to being a draft. Pause it instead.")
    return change_study(study, state=state)


def delete_study(study: Study) -> None:
    with study_locked(study.key):
        if has_begun(study):
            raise FovealError("People have taken part in this study, so it can only be closed.")
        study.source.delete()


def _apply(study: Study, settings: Mapping[str, Any]) -> None:
    before = _counting_rules(study)
    for name, value in settings.items():
        setattr(study.source if name in CLEANING_RULES else study, name, value)
    _check(study)
    study.source.name = study.name
    study.source.save()
    study.save()
    if not has_begun(study):
        _gather_stimuli(study)
    elif _counting_rules(study) != before:
        recount(study)


def _counting_rules(study: Study) -> tuple[object, ...]:
    """What the flags and the running counts depend on. Counting afresh reads every click."""
    return study.source.fastest_ms, study.source.slowest_ms, study.stops_early and stopping_rule(study)


def _check(study: Study) -> None:
    if study.dataset.click_sources.filter(name=study.name).exclude(pk=study.source_id).exists():
        raise FovealError(f"{study.dataset} already has a study or file called {study.name!r}.")
    if study.subset and study.subset.dataset_id != study.dataset_id:
        raise FovealError("That subset belongs to another dataset.")
    if study.separators and (
        study.separators == study.dataset or study.separators.project_id != study.dataset.project_id
    ):
        raise FovealError("Separators must be another dataset of this project.")
    if not study.devices or not set(study.devices) <= set(Device.values):
        raise FovealError(f"Allow at least one of {', '.join(Device.values)}.")
    if study.stops_early and study.min_clicks > study.target_clicks:
        raise FovealError("The fewest clicks per image cannot be more than the most.")
    if study.source.fastest_ms >= study.source.slowest_ms:
        raise FovealError("The fastest valid answer must be faster than the slowest.")
    check_recruitment(study)


def _gather_stimuli(study: Study) -> None:
    """Until someone takes part, the study follows its dataset's images and objects."""
    images = list(images_of(study.dataset, study.subset).values_list("pk", "scene", "pixel_hash"))
    study.stimuli.all().delete()
    rows = [(study.pk, pk, random.randrange(1, 2**31 - 1)) for pk, _, _ in images]
    insert_rows(Stimulus, ["study_id", "image_id", "lot"], rows)
    scenes = Counter(scene for scene, _ in {(scene or pixels, pixels) for _, scene, pixels in images})
    study.frames_per_scene = frames_per_scene(scenes.values(), study.batch_size)
    study.object_set = study.dataset.object_sets.first()
    study.object_version = study.object_set.version if study.object_set else 0
    study.save()
