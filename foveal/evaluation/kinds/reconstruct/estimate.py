"""Roughly how long a run will take one worker."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import mean
from typing import Any

from django.db.models import F

from foveal.datasets.selection import images_of
from foveal.evaluation.kinds.reconstruct.methods import PATCH_METHODS
from foveal.evaluation.kinds.reconstruct.model_needs import SCORING_ROLES, obstacle
from foveal.evaluation.kinds.reconstruct.parameters import DIFFUSION, SIDE, STEPS
from foveal.evaluation.models import Run

# Seconds for a megapixel on one core, to encode, decode and measure.
PATCHES, INPAINTING, SCORING = 0.35, 1.3, 0.5
OTHER_METHODS = {"layered": 5.0, "avif": 2.5, "webp": 0.6, "jpeg": 0.2}
PUBLISHED_DIFFUSION_SECONDS = 25


@dataclass(frozen=True)
class Estimate:
    images: int
    configurations: int
    seconds: float
    basis: str


def estimate(launch: Mapping[str, Any]) -> Estimate:
    """Takes what `LaunchForm` has checked."""
    kind, parameters = launch["kind"], launch["parameters"]
    images = kind.narrow(images_of(launch["dataset"], launch["subset"]), parameters)
    sizes = list(images.values_list(F("width") * F("height"), flat=True)[: launch["limit"]])
    methods = [each.method for each in kind.configurations(launch["methods"], parameters)]
    patched, basis = sum(method in PATCH_METHODS for method in methods), ""
    scores = (
        0 if parameters["scores"] == "none" else sum(not obstacle(role, parameters) for role in SCORING_ROLES.values())
    )
    per_megapixel = sum(OTHER_METHODS.get(method, PATCHES) + scores * SCORING for method in methods)
    if parameters["decoder"] == DIFFUSION and patched:
        each, basis = _diffusion_seconds(launch)
        seconds = len(sizes) * patched * each * _diffusion_work(parameters)
    else:
        seconds = sum(sizes) / 1e6 * patched * INPAINTING
    return Estimate(len(sizes), len(methods), seconds + sum(sizes) / 1e6 * per_megapixel, basis)


def _diffusion_work(parameters: Mapping[str, Any]) -> float:
    """1 at the default steps and side."""
    return float(parameters["steps"] / STEPS.default * (parameters["side"] / SIDE.default) ** 2)


def _diffusion_seconds(launch: Mapping[str, Any]) -> tuple[float, str]:
    model = launch["parameters"]["inpainting_model"]
    runs = Run.objects.filter(
        dataset__project=launch["dataset"].project_id, kind=launch["kind"].name, job__state="done"
    )
    diffused = runs.filter(versions__has_key="inpainting_model", configurations__parameters__inpainting_model=model)
    if last := diffused.order_by("pk").last():
        labels = last.configurations.filter(method__in=PATCH_METHODS).values_list("label", flat=True)
        seconds = mean(last.summary["estimates"][label]["decode_seconds"]["value"] for label in labels)
        return seconds / _diffusion_work(last.parameters), f"Diffusion is taken to be as quick as in run {last.pk}."
    basis = (
        f"Diffusion is taken to need the published {PUBLISHED_DIFFUSION_SECONDS} s an image on a GPU. A CPU is far "
        "slower."
    )
    return PUBLISHED_DIFFUSION_SECONDS, basis
