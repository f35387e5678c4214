"""Foveal: a platform for research on what matters in an image."""

__version__ = "0.1.0"
