from foveal.datasets.models import Dataset, ImageObject
from foveal.platform.exports import as_table, register_export
from foveal.platform.tables import Table


def images_table(dataset: Dataset) -> Table:
    fields = ["width", "height", "scene", "group", "frame", "split", "file_hash"]
    return Table(["image", *fields], dataset.images.order_by("path").values_list("path", *fields).iterator())


def objects_table(dataset: Dataset) -> Table:
    objects = ImageObject.objects.filter(object_set__dataset=dataset, removed_in=None).order_by("image__path", "pk")
    rows = objects.values_list("image__path", "pk", "label", "object_set__name", "area", "score", "box")
    columns = ["image", "object", "label", "set", "area", "score", "box_x", "box_y", "box_width", "box_height"]
    return Table(columns, ((*row[:-1], *row[-1]) for row in rows.iterator()))


register_export(Dataset, "images", "Images", as_table(images_table))
register_export(Dataset, "objects", "Objects", as_table(objects_table))
