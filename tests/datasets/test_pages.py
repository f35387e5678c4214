import io

import numpy as np
import PIL.Image
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from foveal.datasets.models import Dataset, Image, Import, StagedImage, Subset
from foveal.datasets.selection import create_subset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import run_and_wait
from foveal.platform.errors import FovealError
from foveal.platform.models import ApiToken
from foveal.workers.cache import CacheEntry
from tests.datasets.samples import coco_files
from tests.samples import downloaded, photos, square_corner, zipped


@pytest.fixture
def api(researcher, client):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {ApiToken.issue(user=researcher.user, name='test')}"
    return client


def uploads(files):
    return [SimpleUploadedFile(name, each.encode() if isinstance(each, str) else each) for name, each in files.items()]


def files_in(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def paths(subset):
    return sorted(image.short_path for image in subset.images.all())


def test_the_api_reviews_an_upload_in_a_stated_space_and_then_confirms_or_discards_it(api, project, work, settings):
    def upload():
        files = uploads(photos(1) | {"c.csv": "image,x,y\nphoto0,0.5,0.5"})
        data = {"project": project.slug, "name": "new", "space": "fractions", "review": True, "files": files}
        url = f"/api/imports/{api.post('/api/imports', data | {'paths': ['val/photo0.png', 'c.csv']}).json()['id']}"
        work()
        assert (api.get(url).json()["summary"]["clicks"], Dataset.objects.count()) == (1, 0)
        return url

    assert api.delete(upload()).status_code == 204
    assert (Import.objects.count(), StagedImage.objects.count(), files_in(settings)) == (0, 0, [])
    assert api.post(f"{(url := upload())}/confirm").status_code == 202
    work()
    assert list(Image.objects.values_list("path", "clicks__x", "clicks__y")) == [("val/photo0", 80, 60)]
    assert api.post(f"{url}/confirm").json() == {"detail": "This import is not waiting for review."}


def test_two_reviews_of_one_upload_add_it_once(researcher, project, work):
    for _ in range(2):
        files = uploads({"a.zip": zipped(coco_files() | {"c.csv": "image,x,y\n1,5,5"})})
        researcher.post(f"/projects/{project.slug}/import/", {"name": "new", "uploads": files})
    work()
    for pending in Import.objects.all():
        researcher.post(f"/imports/{pending.pk}/confirm/")
    work()
    counts = [
        [each.summary[noun] for noun in ("images", "objects", "clicks")] for each in Import.objects.order_by("pk")
    ]
    assert counts == [[3, 9, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("data", "message"),
    [({}, "Choose some files"), ({"space": "big", "uploads": photos(1)}, "is no coordinate space")],
)
def test_a_wrong_upload_form_says_why_and_stores_nothing(researcher, project, settings, data, message):
    data = data | {"name": "new", "uploads": uploads(data.get("uploads", {}))}
    assert message in researcher.post(f"/projects/{project.slug}/import/", data).text
    assert (Import.objects.count(), files_in(settings)) == (0, [])


def test_subsets_select_by_every_given_condition(dataset, import_files):
    import_files(coco_files())

    def select(**rule):
        return paths(create_subset(dataset=dataset, name=str(Subset.objects.count()), **rule))

    assert select(folder="part 2 - multiple objects/mugs_no/") == ["mugs_no/1_colour", "mugs_no/2_colour"]
    assert select(split="part 2", has=["objects", "clicks"]) == [
        f"{s}/2_colour" for s in ("books_no", "mugs_no", "mugs_oc")
    ]
    assert len(select(label="Traffic Light")) == 3
    assert select(sample=4, seed=1) == select(sample=4, seed=1) != select(sample=4, seed=2)
    with pytest.raises(FovealError, match="No image meets"):
        select(has=["face"])


def test_the_api_creates_lists_and_deletes_a_subset(api, dataset):
    rule = {"dataset": dataset.pk, "name": "masked", "has": ["objects"]}
    created = api.post("/api/subsets", rule, "application/json").json()
    assert (created["images"], created["rule"]) == (3, {"has": ["objects"]})
    assert len(api.get(f"/api/datasets/{dataset.pk}/images?subset=masked").json()["results"]) == 3
    assert "already has a subset" in api.post("/api/subsets", rule, "application/json").json()["detail"]
    assert "wings" in api.post("/api/subsets", rule | {"has": ["wings"]}, "application/json").json()["detail"]
    assert api.delete(f"/api/subsets/{created['id']}").status_code == 204
    assert (Subset.objects.count(), dataset.images.count()) == (0, 6)


def test_a_subset_can_be_deleted_only_while_nothing_uses_it(researcher, dataset):
    for name in ("used", "unused"):
        researcher.post(f"/datasets/{dataset.pk}/subsets/", {"name": name, "sample": 2})
    arguments = launch_arguments(kind=find_kind("saliency"), dataset=dataset, subset="used", methods=["centre"])
    run_and_wait(arguments, quiet=True)
    unused, used = (researcher.post(f"/subsets/{subset.pk}/delete/") for subset in Subset.objects.all())
    assert (unused.status_code, Subset.objects.get().name) == (302, "used")
    assert "because a run uses it" in used.text


def test_the_gallery_filters_by_path_subset_and_label(researcher, dataset):
    create_subset(dataset=dataset, name="one", sample=1)
    queries = ["", "search=MUGS", "subset=one", "label=object_1", "search=%25"]
    shown = [researcher.get(f"/datasets/{dataset.pk}/?{query}").text.count("thumbnail.jpg") for query in queries]
    assert shown == [6, 4, 1, 3, 0]
    assert "3 objects on 3 images" in researcher.get(f"/datasets/{dataset.pk}/objects/").text


def test_each_overlay_marks_the_place_of_the_object(researcher, dataset):
    image = dataset.images.get(path__endswith="mugs_no/2_colour")
    x, y = np.add(square_corner(1, (320, 180)), 15)
    page = researcher.get(image.get_absolute_url()).text
    for name, channel in [("heatmap", 3), (f"masks/{dataset.object_sets.get().pk}", 3), ("depth", 0)]:
        url = f"/images/{image.pk}/{name}.png"
        assert url in page
        overlay = np.asarray(PIL.Image.open(io.BytesIO(researcher.get(url).content)))[..., channel].astype(int)
        assert overlay[y, x] > overlay[-1, 0] + 50


def test_only_researchers_of_the_project_reach_its_data(member, dataset):
    image, object_set, pending = dataset.images.first(), dataset.object_sets.get(), dataset.imports.get()
    urls = [
        f"/datasets/{dataset.pk}/objects/",
        f"/datasets/{dataset.pk}/export/dataset.zip",
        f"/object-sets/{object_set.pk}/export/coco.json",
        f"/images/{image.pk}/thumbnail.jpg",
        f"/imports/{pending.pk}/examples/0.jpg",
    ]
    for role, status in [("researcher", 200), ("annotator", 403), (None, 404)]:
        client = member(role)
        assert {client.get(url).status_code for url in urls} == {status}


def test_deleting_a_dataset_frees_the_files_that_no_other_uses(member, dataset, import_files, project, settings):
    image = dataset.images.first()
    CacheEntry.of(project.pk, image.file_hash, "costly").get(lambda: {"array": np.ones(2)})
    import_files(photos(2) | {"ranks.json": '{"photo0": {"dog": 4}}'})
    kept, owner, url = import_files(photos(1), "kept").dataset, member("owner"), f"/datasets/{dataset.pk}/delete/"
    assert member("researcher").post(url, {"name": "sample"}).status_code == 403
    assert "Type the dataset" in owner.post(url, {"name": "wrong"}).text
    owner.post(url, {"name": "sample"})
    assert Dataset.objects.get() == kept
    assert {path.stem for path in files_in(settings)} == {kept.images.get().file_hash}
    assert downloaded(owner.get(f"/images/{kept.images.get().pk}/display.jpg")).startswith(b"\xff\xd8")
