from django.urls import path

from foveal.datasets import api
from foveal.datasets.models import Dataset, ObjectSet
from foveal.datasets.views import datasets, images, imports, storage
from foveal.platform.api import api_router
from foveal.platform.views.exports import download

router = api_router()
router.register("api/datasets", api.Datasets, "api-dataset")
router.register("api/images", api.Images, "api-image")
router.register("api/subsets", api.Subsets, "api-subset")
router.register("api/object-sets", api.ObjectSets, "api-object-set")
router.register("api/imports", api.Imports, "api-import")

urlpatterns = [
    path("projects/<slug:slug>/datasets/", datasets.dataset_list, name="datasets"),
    path("projects/<slug:slug>/import/", imports.upload, name="upload"),
    path("projects/<slug:slug>/storage/", storage.storage_page, name="project-storage"),
    path("projects/<slug:slug>/delete/", storage.delete, name="project-delete"),
    path("api/projects/<slug:slug>/storage", storage.StorageUse.as_view(), name="api-project-storage"),
    path("imports/<int:pk>/", imports.import_page, name="import"),
    path("imports/<int:pk>/confirm/", imports.confirm, name="import-confirm"),
    path("imports/<int:pk>/discard/", imports.discard, name="import-discard"),
    path("imports/<int:pk>/examples/<int:index>.jpg", imports.example, name="import-example"),
    path("datasets/<int:pk>/", datasets.gallery, name="dataset"),
    path("datasets/<int:pk>/subsets/", datasets.subsets, name="subsets"),
    path("subsets/<int:pk>/delete/", datasets.subset_delete, name="subset-delete"),
    path("datasets/<int:pk>/objects/", datasets.object_sets, name="dataset-objects"),
    path(
        "object-sets/<int:pk>/export/<slug:name>.<slug:extension>",
        download,
        {"model": ObjectSet},
        name="object-set-export",
    ),
    path("datasets/<int:pk>/settings/", datasets.dataset_settings, name="dataset-settings"),
    path("datasets/<int:pk>/delete/", datasets.delete, name="dataset-delete"),
    path("datasets/<int:pk>/export/<slug:name>.<slug:extension>", download, {"model": Dataset}, name="dataset-export"),
    path("images/<int:pk>/", images.image_page, name="image"),
    path("images/<int:pk>/display.jpg", images.rendition, {"variant": "display"}, name="image-display"),
    path("images/<int:pk>/thumbnail.jpg", images.rendition, {"variant": "thumbnail"}, name="image-thumbnail"),
    path("images/<int:pk>/depth.png", images.depth, name="image-depth"),
    path("images/<int:pk>/masks/<int:set_pk>.png", images.masks, name="image-masks"),
    *router.urls,
]
