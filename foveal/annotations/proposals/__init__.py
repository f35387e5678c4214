"""Masks that SAM proposes for a click or a box. A worker does the computing, so these suit any view."""

from foveal.annotations.proposals.asking import Proposal, prepare_image, propose_mask, why_unavailable

__all__ = ["Proposal", "prepare_image", "propose_mask", "why_unavailable"]
