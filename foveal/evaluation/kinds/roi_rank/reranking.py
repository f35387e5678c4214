"""Keeping other thresholds or ground truth as a run of its own, which takes over the scores."""

from django.db import transaction

from foveal.evaluation.kinds.roi_rank.ground_truth import pin_truth
from foveal.evaluation.kinds.roi_rank.trial import Trial
from foveal.evaluation.models import Result, Run, RunImage
from foveal.platform.storage import files_under, read_file, write_file
from foveal.workers.jobs import start_job


def rerank(*, trial: Trial) -> Run:
    source = trial.stored
    run = Run(
        dataset=source.dataset,
        subset=source.subset,
        kind=source.kind,
        parameters=source.parameters | trial.overrides,
        pinned=source.pinned | {"scores_from": source.pk},
        versions=source.versions,
        simulated=source.simulated,
    )
    if trial.truth:
        pin_truth(run, trial.truth)
    for name in files_under(source.folder):
        write_file(run.folder + name.removeprefix(source.folder), read_file(name))
    _start(run, trial)
    return run


@transaction.atomic
def _start(run: Run, trial: Trial) -> None:
    run.save()
    frozen = dict(trial.stored.entries.values_list("image", "truth"))
    RunImage.objects.bulk_create(
        RunImage(run=run, image=image, truth=(frozen[image.pk] or {}) | {"people": truth})
        for image, truth in zip(trial.sheet.images, trial.truths, strict=True)
    )
    for old in trial.configurations:
        parameters = {name: trial.overrides.get(name, value) for name, value in old.parameters.items()}
        new = run.configurations.create(label=old.label, method=old.method, parameters=parameters)
        Result.objects.bulk_create(
            Result(configuration=new, image_id=image.pk, values={}, detail=detail)
            for image, detail in zip(trial.sheet.images, trial.sheet.details(old), strict=True)
        )
    title = f"{trial.kind.title} on {run.dataset}, from run {trial.stored.pk}"
    run.job = start_job(project=run.dataset.project, kind="run", title=title, subject_id=run.pk)
    run.save(update_fields=["job"])
