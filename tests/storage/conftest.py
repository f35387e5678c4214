import pytest

from tests.harness.programs import program
from tests.storage.seaweed import running_bucket


@pytest.fixture(scope="session")
def bucket(tmp_path_factory):
    if not program("weed"):
        pytest.skip("SeaweedFS is not installed.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        with running_bucket(tmp_path_factory.mktemp("seaweed")) as started:
            yield started
