from django.db.models import QuerySet

from foveal.datasets.archive.writing import dataset_zip
from foveal.datasets.coco_export import captions_json, instances_json
from foveal.datasets.models import Dataset, ImageObject, ObjectSet
from foveal.datasets.objects import main_object_set
from foveal.platform.exports import as_table, register_export
from foveal.platform.tables import Table


def images_table(dataset: Dataset) -> Table:
    fields = ["width", "height", "scene", "group", "frame", "split", "file_hash"]
    return Table(["image", *fields], dataset.images.order_by("path").values_list("path", *fields).iterator())


def captions_table(dataset: Dataset) -> Table:
    images = dataset.images.order_by("path").values_list("path", "captions").iterator()
    return Table(["image", "caption"], ((path, caption) for path, captions in images for caption in captions))


def objects_table(sets: QuerySet[ObjectSet]) -> Table:
    objects = ImageObject.objects.filter(object_set__in=sets, removed_in=None).order_by("image__path", "pk")
    rows = objects.values_list("image__path", "pk", "label", "object_set__name", "area", "score", "box")
    columns = ["image", "object", "label", "set", "area", "score", "box_x", "box_y", "box_width", "box_height"]
    return Table(columns, ((*row[:-1], *row[-1]) for row in rows.iterator()))


register_export(Dataset, "dataset", "Whole dataset", {"zip": dataset_zip})
register_export(Dataset, "images", "Images", as_table(images_table))
register_export(Dataset, "objects", "Objects", as_table(lambda dataset: objects_table(dataset.object_sets.all())))
register_export(Dataset, "coco", "COCO objects", {"json": lambda each: instances_json(each, main_object_set(each))})
register_export(Dataset, "captions", "Captions", as_table(captions_table))
register_export(Dataset, "coco-captions", "COCO captions", {"json": captions_json})
register_export(
    ObjectSet, "objects", "Objects", as_table(lambda each: objects_table(ObjectSet.objects.filter(pk=each.pk)))
)
register_export(ObjectSet, "coco", "COCO objects", {"json": lambda each: instances_json(each.dataset, each)})
