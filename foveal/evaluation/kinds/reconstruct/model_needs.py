"""Which models a run uses, and going on without those that only score it."""

from collections.abc import Mapping, Sequence
from typing import Any

from foveal.evaluation.kinds.reconstruct.methods import PATCH_METHODS
from foveal.evaluation.kinds.reconstruct.parameters import DIFFUSION
from foveal.evaluation.models import Run
from foveal.evaluation.neural import run_model
from foveal.platform.errors import FovealError
from foveal.vision.models import ModelError, Role, captions, embedding, inpainting, perceptual, roles
from foveal.workers.capabilities import obstacles
from foveal.workers.stages import GPU, SingleStage

SCORING_ROLES: dict[str, Role[Any]] = {"pf": perceptual.ROLE, "sf": embedding.ROLE}
PURPOSES: dict[str, Role[Any]] = {
    "PF": perceptual.ROLE,
    "SF": embedding.ROLE,
    "Stable Diffusion": inpainting.ROLE,
    "Missing captions": captions.ROLE,
}


def uses_diffusion(methods: Sequence[str], parameters: Mapping[str, Any]) -> bool:
    return parameters["decoder"] == DIFFUSION and any(method in PATCH_METHODS for method in methods)


def obstacle(role: Role[Any], parameters: Mapping[str, Any]) -> str:
    name = parameters[f"{role.name}_model"]
    why = obstacles(role, GPU)[name]
    return why and f"No worker can load the {role.name} model {name}: {why}"


def check_models(methods: Sequence[str], parameters: Mapping[str, Any]) -> None:
    if uses_diffusion(methods, parameters) and (why := obstacle(inpainting.ROLE, parameters)):
        raise FovealError(f"{why} Or set the decoder to telea or navier-stokes, which need no model.")
    for role in SCORING_ROLES.values() if parameters["scores"] == "required" else ():
        if why := obstacle(role, parameters):
            raise FovealError(why)


def pin_models(run: Run) -> None:
    """`models` names the roles that the run cannot do without, and `missing` says why a score is left out."""
    needed, scores = list[Role[Any]](), run.parameters["scores"]
    if uses_diffusion(list(run.configurations.values_list("method", flat=True)), run.parameters):
        uncaptioned = not all(run.entries.values_list("image__captions", flat=True))
        needed = [inpainting.ROLE, captions.ROLE] if uncaptioned else [inpainting.ROLE]
    if scores == "required":
        needed += SCORING_ROLES.values()
    unwanted = "The run was launched without PF and SF. Launch one with them." if scores == "none" else ""
    reasons = {key: unwanted or obstacle(role, run.parameters) for key, role in SCORING_ROLES.items()}
    missing = {key: why for key, why in reasons.items() if why}
    run.pinned |= {"models": [role.name for role in needed], "missing": missing}


def roles_in_use(run: Run) -> list[Role[Any]]:
    scoring = (role for key, role in SCORING_ROLES.items() if key not in run.pinned["missing"])
    return list(dict.fromkeys([*(roles()[name] for name in run.pinned["models"]), *scoring]))


def notes(run: Run) -> list[str]:
    """What a reader of the results must know about the models."""
    missing = run.pinned["missing"]
    reasons = {why: " and ".join(key.upper() for key in missing if missing[key] == why) for why in missing.values()}
    lines = [f"{names} {'were' if ' ' in names else 'was'} not measured. {why}" for why, names in reasons.items()]
    for key, published, name in (
        ("pf", perceptual.PUBLISHED, "the default AlexNet"),
        ("sf", embedding.PUBLISHED, "CLIP ViT-B/32"),
    ):
        if key not in missing and (model := run.parameters[f"{SCORING_ROLES[key].name}_model"]) != published:
            lines.append(f"{key.upper()} comes from {model}, not from {name}.")
    return lines


class TryScoringModels(SingleStage[dict[str, str]]):
    """Notes which scores' models cannot be fetched, before any image is scored, so that all are scored alike."""

    title = "Fetching the models for PF and SF"
    queue = GPU

    def __init__(self, run: Run) -> None:
        self.run = run
        self.optional = {
            key: role
            for key, role in SCORING_ROLES.items()
            if key not in run.pinned["missing"] and role.name not in run.pinned["models"]
        }

    def items(self) -> Sequence[int]:
        return [0] if self.optional and not self.run.entries.filter(scored=True).exists() else []

    def work(self) -> dict[str, str]:
        missing = {}
        for key, role in self.optional.items():
            try:
                run_model(self.run, role)
            except ModelError as error:
                missing[key] = f"{error} `foveal models` fetches and checks models."
        return missing

    def save(self, output: dict[str, str]) -> None:
        self.run.pinned["missing"] |= output
        self.run.save(update_fields=["pinned"])
