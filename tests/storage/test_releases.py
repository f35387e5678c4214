import json
import zipfile

import pytest

from tests.storage.contents import contents_of
from tests.storage.make_release import EXPECTED, RELEASES


def cells(rows, like):
    """A later release may add columns, and put rows in another order."""
    return sorted([row[column] for column in like[0]] for row in rows)


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*.zip")), ids=lambda path: path.stem)
def test_data_written_by_a_release_opens_whole(release, deployment):
    with zipfile.ZipFile(release) as archive:
        expected = json.loads(archive.read(EXPECTED))
    deployment.run("restore", release)
    found = contents_of(deployment, pages=True)
    assert found["files"] == expected["files"]
    assert found["pages"].items() >= dict.fromkeys(expected["pages"], 200).items()
    assert {name.split()[0] for name, rows in expected["exports"].items() if rows} >= {
        "dataset",
        "study",
        "task",
        "run",
    }
    for name, rows in expected["exports"].items():
        assert cells(found["exports"][name], like=rows) == cells(rows, like=rows), name
