import numpy as np
import pytest

from foveal.annotations.clicks.cursor import unpack_path
from foveal.annotations.clicks.models import Click
from foveal.annotations.clicks.queries import points_of
from foveal.datasets.importing.service import import_path
from foveal.datasets.models import Image
from foveal.platform.errors import FovealError
from tests.datasets.samples import exported, stored_masks, workbook
from tests.harness.programs import SHARED
from tests.samples import cots_files, csv_rows, photos


@pytest.fixture
def add(import_files):
    """Adds a file to a dataset of two photos, each 160 × 120."""
    import_files(photos(2))
    return lambda content, name="clicks.csv", **options: import_files({name: content}, **options)


def stored(*fields):
    return list(Click.objects.order_by("pk").values_list(*fields))


def share_inside_masks(dataset, **conditions):
    union, hits = {}, []
    for path, _, mask in stored_masks(dataset, **conditions):
        union[path] = union.get(path, False) | mask
    for path, mask in union.items():
        x, y = points_of(Click.objects.filter(image__path=path)).astype(int).T
        hits += mask[y, x].tolist()
    return np.mean(hits)


def test_optional_columns_are_kept_and_the_same_file_adds_nothing_twice(add):
    rows = [
        ["Image", "X", "Y", "Subject", "Order", "Duration", "Notes"],
        *[["photo0.png", 1.5, 2, 7, 1, 250, "hm"]] * 2,
    ]
    content = workbook(Clicks=rows)
    first, second = add(content, "a.xlsx"), add(content, "renamed.xlsx")
    assert (first.summary["clicks"], second.summary["clicks"]) == (2, 0)
    assert (
        stored("image__path", "x", "y", "participant", "order", "duration_ms") == [("photo0", 1.5, 2, "7", 1, 250)] * 2
    )
    assert "a.xlsx: These columns are not read: Notes." in first.notes


def test_rows_that_cannot_be_placed_are_named_and_join_once_their_image_does(add, import_files):
    content = "image,x,y\nphoto0,1,2\nphoto2,1,2\nphoto0,160,2\nphoto0,-1,2\nphoto1,,2"
    assert add(content).summary["problems"] == [
        "clicks.csv, row 3: The dataset has no image called “photo2”.",
        "clicks.csv, row 6: The point is missing.",
        "clicks.csv, row 4 and 1 more: The point is outside its image. "
        "If the coordinates are not pixels, state their space.",
    ]
    import_files(photos(3) | {"clicks.csv": content})
    assert stored("image__path") == [("photo0",), ("photo2",)]


@pytest.mark.parametrize(
    ("space", "x", "y", "expected"),
    [("fractions", 0.25, 0.5, (40, 60)), ("percent", 100, 50, (159.5, 60)), ("320 × 480", 80, 240, (40, 60))],
)
def test_a_stated_space_is_scaled_to_each_image(add, space, x, y, expected):
    add(f"image,x,y\nphoto0,{x},{y}", space=space)
    assert stored("x", "y") == [expected]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("image,x,y\nphoto0,0.2,0.7", {}, "row 2: The coordinates lie between 0 and 1"),
        ("image,x,y\nphoto0,5,5", {"space": "0x5"}, "no coordinate space"),
        ("image,x,y\nphoto0,500,500", {}, "outside its image"),
        ("image,x,y\nother,5,5", {}, "row 2: The dataset has no image called “other”"),
        ("image,x,y,order\nphoto0,5,5,1\nphoto0,5,5,1.5", {}, "row 3: The order “1.5” is not a whole number"),
        ("image,x,y,left_out\nphoto0,5,5,bored", {}, "“bored” is none of: too fast"),
        ("image,x,y,step,left_out\nphoto0,5,5,1,", {}, "cursor paths, not clicks"),
        ("picture,left,top\nphoto0,5,5", {}, "clicks need image, x, y; ranks need image, label, rank"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_whole(add, content, options, message):
    with pytest.raises(FovealError, match=message):
        add(content, **options)
    assert not stored("pk")


def test_an_ambiguous_image_name_refuses_the_file_with_its_row(dataset, import_files):
    with pytest.raises(FovealError, match=r"a\.csv, row 3: “1_colour” fits 3 images"):
        import_files({"a.csv": "image,x,y\nmugs_no/1_colour,5,5\n1_colour,5,5"})


@pytest.mark.parametrize(
    ("heading", "times"),
    [("time", (99, 100, 50_001)), ("Time (s)", (0.099, 0.1, 50.001)), ("time", (0.099, 0.1, 50.001))],
)
def test_answer_times_are_cleaned_by_the_sources_rules(add, heading, times):
    add(f"image,x,y,{heading}\n" + "".join(f"photo0,5,5,{time}\n" for time in (*times, "")))
    assert stored("time_ms", "flag") == [(99, "too fast"), (100, ""), (50_001, "too slow"), (None, "")]


def test_a_fixation_at_the_onset_is_not_too_fast(add):
    add("image,x,y,time,duration\nphoto0,5,5,0,200\nphoto0,9,9,230,180")
    assert stored("time_ms", "flag") == [(0, ""), (230, "")]


@pytest.mark.parametrize("time", ["2024-05-01 10:00:00", "1714557600"])
def test_times_of_day_are_not_taken_for_answer_times(add, time):
    assert "holds times of day" in add(f"image,x,y,time\nphoto0,5,5,{time}").summary["problems"][0]
    assert stored("time_ms", "flag") == [(None, "")]


@pytest.mark.parametrize("extension", ["csv", "json"])
def test_exported_clicks_import_with_their_meaning_and_never_double_their_own_dataset(import_files, extension):
    dataset = import_files(photos(1)).dataset
    image = dataset.images.get()
    made_up, real = (dataset.click_sources.create(name=name, simulated=name == "=bots") for name in ("=bots", "Study"))
    made_up.clicks.create(image=image, x=0.125, y=1 / 3, participant="=cmd|x", time_ms=20)
    real.clicks.create(image=image, x=5, y=6, flag=Click.Flag.EXCLUDED, order=2, device="phone", was_hidden=False)
    file = {f"clicks.{extension}": exported(dataset, "clicks", extension)}
    copy = import_files(photos(1) | file, "copy").dataset
    before, after = (
        [row | {"click": ""} for row in csv_rows(exported(each, "clicks", "csv"))] for each in (dataset, copy)
    )
    assert after == before
    assert (before[0]["participant"], before[0]["simulated"]) == ("'=cmd|x", "True")
    assert copy.click_sources.first().clicks.get().participant == "=cmd|x"
    assert import_files(file).summary["clicks"] == 0


def test_the_cots_layout_imports_whole_with_its_clicks_on_their_objects(import_files):
    files = cots_files() | {"loose.png": photos(1)["photo0.png"], "Pointer Data/click_movement.json": "[]"}
    done = import_files(files)
    assert done.summary == {"dataset": "sample", "images": 7, "objects": 3, "clicks": 120, "problems": []}
    image = Image.objects.get(path__endswith="mugs_oc/2_colour")
    assert (image.scene, image.group, image.frame, image.split, image.has_depth) == (
        "mugs_oc",
        "mugs",
        2,
        "Part 2",
        True,
    )
    assert share_inside_masks(done.dataset) > 0.95
    click = image.clicks.first()
    assert unpack_path(click.cursor_path)[-1, :2] == pytest.approx((click.x, click.y), abs=0.01)
    assert import_files(files).summary["clicks"] == 0


def test_scenes_of_one_name_in_different_places_are_not_linked(import_files):
    files = {f"{lab}/{name}": each for lab in "ab" for name, each in cots_files(["take"], 1).items() if "Part" in name}
    scenes, groups = zip(*import_files(files).dataset.images.values_list("scene", "group"), strict=True)
    assert (len(set(scenes)), len(set(groups))) == (2, 2)


@pytest.mark.shared
def test_real_cots_imports_whole_with_its_clicks_once_and_in_the_right_coordinates(project):
    done = import_path(project=project, name="cots", path=SHARED / "data/cots", quiet=True)
    assert done.summary == {"dataset": "cots", "images": 76, "objects": 88, "clicks": 12663, "problems": []}
    part_two = done.dataset.images.filter(split="Part 2")
    assert (part_two.count(), part_two.values("scene").distinct().count()) == (59, 19)
    assert share_inside_masks(done.dataset, image__split="Part 2") == pytest.approx(0.83, abs=0.01)
    copy = SHARED / "data/cots/Pointer Data/click_movement.json"
    assert import_path(project=project, name="cots", path=copy, quiet=True).summary["clicks"] == 0


@pytest.mark.shared
def test_real_osie_imports_with_all_its_fixations(project):
    done = import_path(project=project, name="osie", path=SHARED / "data/osie", quiet=True)
    assert done.summary == {"dataset": "osie", "images": 100, "objects": 0, "clicks": 13785, "problems": []}
    assert stored("image__path", "participant", "order", "x", "y", "duration_ms", "flag") == [
        (f"images/{row['image'][:-4]}", row["participant"], *(float(row[key]) for key in list(row)[2:]), "")
        for row in csv_rows((SHARED / "data/osie/fixations.csv").read_bytes())
    ]
