"""Keeping other thresholds or ground truth as a run of its own, which takes over the scores."""

from foveal.evaluation.kinds.roi_rank.ground_truth import pin_truth
from foveal.evaluation.kinds.roi_rank.trial import Trial
from foveal.evaluation.launching import start_run
from foveal.evaluation.models import Configuration, Run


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
    configurations = [
        Configuration(
            label=old.label,
            method=old.method,
            parameters={name: trial.overrides.get(name, value) for name, value in old.parameters.items()},
        )
        for old in trial.configurations
    ]
    title = f"{trial.kind.title} on {run.dataset}, from run {source.pk}"
    start_run(run, trial.sheet.image_ids.tolist(), configurations, title=title)
    return run
