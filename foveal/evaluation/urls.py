from django.urls import include, path, re_path

from foveal.evaluation import api, views
from foveal.evaluation.kinds import run_kinds
from foveal.evaluation.models import Run
from foveal.platform.api import api_router
from foveal.platform.views.exports import download

router = api_router()
router.register("api/runs", api.Runs, "api-run")

urlpatterns = [
    path("projects/<slug:slug>/runs/", views.run_list, name="runs"),
    path("datasets/<int:pk>/runs/", views.dataset_runs, name="dataset-runs"),
    path("datasets/<int:pk>/runs/new/<slug:kind>/", views.launch, name="launch"),
    path("runs/<int:pk>/", views.dashboard, name="run"),
    path("runs/<int:pk>/delete/", views.delete, name="run-delete"),
    re_path(
        r"^runs/(?P<pk>[0-9]{1,18})/artefacts/(?P<name>[0-9a-f]{32}\.[a-z0-9]+)$", views.artefact, name="run-artefact"
    ),
    path("runs/<int:pk>/images/<int:image_pk>/", views.run_image, name="run-image"),
    path("runs/<int:pk>/export/<slug:name>.<slug:extension>", download, {"model": Run}, name="run-export"),
    *(path("", include(kind.urls)) for kind in run_kinds().values() if kind.urls),
    *router.urls,
]
