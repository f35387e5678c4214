import pytest

from foveal.datasets.importing.service import import_path
from foveal.evaluation.bundles.repeating import repeat_and_wait
from foveal.platform.exports import export_stream
from foveal.platform.projects import create_project
from tests.benchmarking.conftest import launch  # noqa: F401
from tests.samples import write_files


@pytest.fixture
def bundle_of(tmp_path):
    def save(run):
        path = tmp_path / f"run-{run.pk}.zip"
        path.write_bytes(b"".join(export_stream(run, "bundle", "zip")))
        return path

    return save


@pytest.fixture
def elsewhere(project, tmp_path_factory):
    """Imports files into another project, where every id is different."""
    other = create_project(name="Elsewhere", owner=project.memberships.get(role="owner").user)

    def run(files, name="copy"):
        folder = write_files(tmp_path_factory.mktemp("files"), files)
        return import_path(project=other, name=name, path=folder, quiet=True).dataset

    return run


@pytest.fixture
def repeat():
    return lambda path, dataset: repeat_and_wait(
        path=path, project=dataset.project, dataset_name=dataset.name, quiet=True
    )
