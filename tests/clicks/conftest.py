import pytest

from foveal.annotations.clicks.studies import create_study


@pytest.fixture
def open_study(dataset):
    def create(on=dataset, **settings):
        return create_study(dataset=on, **{"name": "Study", "state": "open", "batch_size": 3} | settings)

    return create
