from django.urls import include, path, re_path

from foveal.evaluation import api, board_views, views
from foveal.evaluation.kinds import run_kinds
from foveal.evaluation.maps import views as predictors
from foveal.evaluation.models import Predictor, Run
from foveal.platform.api import api_router
from foveal.platform.views.exports import download

router = api_router()
router.register("api/runs", api.Runs, "api-run")
router.register("api/predictors", predictors.Predictors, "api-predictor")

urlpatterns = [
    path("projects/<slug:slug>/runs/", views.run_list, name="runs"),
    path("datasets/<int:pk>/runs/", views.dataset_runs, name="dataset-runs"),
    path("datasets/<int:pk>/runs/new/<slug:kind>/", views.launch, name="launch"),
    path("datasets/<int:pk>/leaderboard/", board_views.dataset_leaderboard, name="dataset-leaderboard"),
    path("datasets/<int:pk>/leaderboard.<slug:extension>", board_views.download, name="leaderboard-download"),
    path("projects/<slug:slug>/predictors/", predictors.predictor_list, name="predictors"),
    path("predictors/<int:pk>/delete/", predictors.delete, name="predictor-delete"),
    path(
        "predictors/<int:pk>/export/<slug:name>.<slug:extension>",
        download,
        {"model": Predictor},
        name="predictor-export",
    ),
    path("runs/<int:pk>/predictor/", predictors.save, name="predictor-save"),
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
