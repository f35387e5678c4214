from foveal.annotations.clicks.models.clicks import Click, ClickSource

__all__ = ["Click", "ClickSource"]
