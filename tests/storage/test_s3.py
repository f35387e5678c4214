import io
import zipfile
from functools import partial

import numpy as np
import pytest
from django.core.files.base import ContentFile

from foveal.datasets.reading.sources import Source
from foveal.platform.s3 import S3Storage
from foveal.platform.storage import AtomicFileStorage
from tests.harness.deployment import Deployment
from tests.harness.programs import wait_until
from tests.samples import cots_files, csv_rows, zipped
from tests.storage.pages import delete_on_its_page
from tests.storage.seaweed import KEYS


@pytest.fixture(params=["disk", "s3"])
def storage(request, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return AtomicFileStorage() if request.param == "disk" else request.getfixturevalue("bucket").new_folder()[0]


def test_both_storages_behave_alike(storage):
    for name, content in [("p/1/a", b"old"), ("p/1/a", b"newer"), ("p/1/deep/empty", b""), ("p/12/b", b"other")]:
        assert storage.save(name, ContentFile(content)) == name
    assert dict(storage.sizes("p/1")) == {"p/1/a": 5, "p/1/deep/empty": 0}
    assert storage.open("p/1/deep/empty").read() == b""
    storage.move("p/1/a", "q/a")
    assert (storage.exists("p/1/a"), storage.open("q/a").read()) == (False, b"newer")
    for action in (storage.open, partial(storage.move, new_name="q/b")):
        with pytest.raises(FileNotFoundError):
            action("p/1/a")
    storage.delete_all(["p/1/deep/empty", "p/1/never"])
    assert dict(storage.sizes("p")) == {"p/12/b": 5}


def test_a_large_zip_is_read_in_parts(bucket):
    storage, fetched = bucket.new_folder()[0], []
    files = {f"{number}.png": np.random.default_rng(number).bytes(2**20) for number in range(24)}
    storage.save("upload", ContentFile(content := zipped(files)))
    assert storage.open("upload").read() == content

    def count(parsed, **_):
        fetched.append(parsed["ContentLength"] if "ContentRange" in parsed else 0)

    storage.client.meta.events.register("after-call.s3.GetObject", count)
    with Source() as source:
        source.add_file("upload.zip", partial(storage.open, "upload"))
        assert [source.read(name) for name in ("7.png", "23.png")] == [files["7.png"], files["23.png"]]
    assert 2 * 2**20 <= sum(fetched) < 4 * 2**20


@pytest.mark.parametrize(
    ("change", "cause"), [({"secret_key": "wrong"}, "SignatureDoesNotMatch"), ({"url": "-missing"}, "NoSuchBucket")]
)
def test_a_wrong_key_or_bucket_is_not_taken_for_a_missing_file(bucket, change, cause):
    storage = S3Storage(**KEYS | change | {"url": bucket.url + change.get("url", ""), "region": "us-east-1"})
    with pytest.raises(OSError, match=cause):
        list(storage.sizes("projects"))


def test_s3_is_never_used_without_keys_of_its_own(tmp_path, bucket):
    assert "needs FOVEAL_S3_ACCESS_KEY" in Deployment(tmp_path, FOVEAL_S3_URL=bucket.url).refusal("storage")


def test_a_worker_that_shares_no_disk_with_the_site_imports_and_runs(on_services, bucket, tmp_path):
    storage, variables = bucket.new_folder()
    site = on_services
    site.environment |= variables
    site.serve("--no-workers")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with Deployment(elsewhere, **site.environment | {"FOVEAL_HOME": str(elsewhere / "home")}) as machine:
        machine.start("worker", "--queues", "cpu", "--processes", 1)
        files = cots_files()
        upload = {"data": {"project": "default", "name": "cots"}, "files": {"files": ("cots.zip", zipped(files))}}
        imported = site.finished(f"imports/{site.api('POST', 'imports', **upload).json()['id']}")
        assert (imported["summary"]["images"], imported["summary"]["clicks"]) == (6, 120)
        dataset = imported["dataset"]
        run = site.api("POST", "runs", json={"kind": "saliency", "dataset": dataset, "methods": ["sara"]}).json()
        assert site.finished(f"runs/{run['id']}")["job"]["state"] == "done"
        assert len(csv_rows(site.api("GET", f"runs/{run['id']}/export/results.csv").content)) == 6
        wait_until(lambda: not site.api("GET", "projects/default/storage").json()["uploads"])

    whole = zipfile.ZipFile(io.BytesIO(site.api("GET", f"datasets/{dataset}/export/dataset.zip").content))
    photograph = next(name for name in files if name.endswith(".jpeg"))
    assert whole.read(f"images/{photograph}") == files[photograph]
    assert not list(tmp_path.rglob("files"))
    assert site.json("storage")["default"]["total"] == sum(size for _, size in storage.sizes("projects")) > 0
    delete_on_its_page(site, dataset, "cots")
    assert not list(storage.sizes("projects"))
