"""Pretrained models. A module here that defines `ROLE` declares one; none imports torch until a model loads."""

from foveal.vision.models.checkpoints import SAFE_LOADING, Checkpoint
from foveal.vision.models.devices import device
from foveal.vision.models.role import ModelError, Role, roles

__all__ = ["SAFE_LOADING", "Checkpoint", "ModelError", "Role", "device", "roles"]
