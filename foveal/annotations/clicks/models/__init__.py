from foveal.annotations.clicks.models.clicks import Click, ClickSource
from foveal.annotations.clicks.models.participation import Participation, Stimulus
from foveal.annotations.clicks.models.studies import Device, Study

__all__ = ["Click", "ClickSource", "Device", "Participation", "Stimulus", "Study"]
