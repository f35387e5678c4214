import pytest

from foveal.vision.models import roles
from tests.models.checkpoints import tiny_grounding_dino, tiny_sam


@pytest.fixture(scope="session")
def tiny_variables(tmp_path_factory):
    return {
        "FOVEAL_DETECTOR_MODELS": str(tiny_grounding_dino(tmp_path_factory.mktemp("detector"))),
        "FOVEAL_MASK_MODELS": str(tiny_sam(tmp_path_factory.mktemp("sam"))),
    }


@pytest.fixture
def tiny_models(tiny_variables, monkeypatch):
    for name, value in tiny_variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def forget_models():
    """Makes this process like one that has loaded nothing."""

    def forget():
        for role in roles().values():
            role.loaded.clear()

    forget()
    return forget
