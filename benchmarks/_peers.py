"""PySODMetrics and pysaliency, behind the keys that Foveal uses. Tests compare with them too."""

import sys
import warnings
from types import ModuleType, SimpleNamespace

import numpy as np


def py_sod_metrics(grey: np.ndarray, mask: np.ndarray) -> dict[str, float | np.ndarray]:
    import py_sod_metrics as sod

    with warnings.catch_warnings(action="ignore"):
        measures = [sod.Fmeasure(), sod.MAE(), sod.Smeasure(), sod.Emeasure(), sod.WeightedFmeasure()]
    truth, found = 255 * mask.astype(np.uint8), {}
    for measure in measures:
        measure.step(grey, truth)
        found |= measure.get_results()
    return {
        "max_f": found["fm"]["curve"].max(),
        "adaptive_f": found["fm"]["adp"],
        "mask_mae": found["mae"],
        "s_measure": found["sm"],
        "max_e": found["em"]["curve"].max(),
        "mean_e": found["em"]["curve"].mean(),
        "adaptive_e": found["em"]["adp"],
        "weighted_f": found["wfm"],
        "curves": np.array([found["pr"]["p"], found["pr"]["r"], found["fm"]["curve"], found["em"]["curve"]]),
    }


def import_pysaliency() -> ModuleType:
    """Version 0.2.22 calls `np.trapz`, since renamed, and imports `pkg_resources` for its MATLAB models."""
    vars(np).setdefault("trapz", np.trapezoid)
    sys.modules.setdefault("pkg_resources", stand_in := SimpleNamespace(resource_string=None, resource_listdir=None))
    try:
        import pysaliency
    finally:
        if sys.modules["pkg_resources"] is stand_in:
            del sys.modules["pkg_resources"]
    return pysaliency


def pysaliency_scores(
    maps: list[np.ndarray], points: list[np.ndarray], densities: list[np.ndarray], *, jitter: bool = False
) -> dict[str, np.ndarray]:
    """Each image's values. The densities are given, so blurring is not part of its time."""
    pysaliency = import_pysaliency()
    stimuli = pysaliency.Stimuli([np.full(field.shape, index, np.uint8) for index, field in enumerate(maps)])
    image_of = np.repeat(np.arange(len(maps)), [len(each) for each in points])
    x, y = np.concatenate(points).T
    fixations = pysaliency.Fixations.create_without_history(x, y, image_of)

    class Given(pysaliency.SaliencyMapModel):
        def __init__(self, fields: list[np.ndarray]) -> None:
            super().__init__(caching=False)
            self.fields = fields

        def saliency_map(self, stimulus):
            return self.fields[pysaliency.saliency_map_models.handle_stimulus(stimulus).stimulus_data.flat[0]]

        _saliency_map = saliency_map

    def per_image(values: np.ndarray) -> np.ndarray:
        return np.bincount(image_of, values) / np.bincount(image_of)

    model, truth = Given([field.astype(float) for field in maps]), Given(densities)
    judged = pysaliency.saliency_map_models.RandomNoiseSaliencyMapModel(model, noise_size=1e-7) if jitter else model
    pairs = list(zip(model.fields, densities, strict=True))
    with np.errstate(divide="ignore"):
        return {
            "auc": np.array(judged.AUC_per_image(stimuli, fixations, "unfixated", thresholds="fixations")),
            "sauc": per_image(model.sAUCs(stimuli, fixations)),
            "nss": per_image(model.NSSs(stimuli, fixations)),
            "cc": model.CCs(stimuli, truth),
            "sim": model.SIMs(stimuli, truth),
            "kl": np.array([pysaliency.metrics.MIT_KLDiv(*pair) for pair in pairs]),
        }
