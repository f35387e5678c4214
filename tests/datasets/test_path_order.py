from foveal.datasets.selection import images_of
from tests.samples import photos


def test_paths_sort_by_code_point_and_are_searched_without_case_in_every_database(import_files):
    names = ["Zebra", "a-2", "a_1", "apple", "éclair"]
    files = dict(zip((f"{name}.png" for name in names), photos(len(names)).values(), strict=True))
    dataset = import_files(files).dataset
    assert [image.path for image in images_of(dataset, None)] == names
    for search, path in {"ZEB": "Zebra", "éCL": "éclair"}.items():
        assert [image.path for image in dataset.images.filter(path__icontains=search)] == [path]
        assert [image.path for image in dataset.images.filter(path__istartswith=search)] == [path]
