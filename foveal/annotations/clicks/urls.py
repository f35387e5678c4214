from django.urls import include, path

from foveal.annotations.clicks import api
from foveal.annotations.clicks.models import Participation, Study
from foveal.annotations.clicks.views import heatmaps, review, studies
from foveal.platform.api import api_router
from foveal.platform.views.exports import download

router = api_router()
router.register("api/studies", api.Studies, "api-study")
router.register("api/participants", api.Participants, "api-participant")

EXCLUDE = {"exclusion": Participation.Exclusion.BY_RESEARCHER}

urlpatterns = [
    path("", include("foveal.annotations.clicks.participant_urls")),
    path("images/<int:pk>/heatmap.png", heatmaps.heatmap, name="image-heatmap"),
    path("images/<int:pk>/heatmap/<int:source_pk>.png", heatmaps.heatmap, name="image-heatmap"),
    path("projects/<slug:slug>/studies/", studies.study_list, name="studies"),
    path("datasets/<int:pk>/studies/", studies.dataset_studies, name="dataset-studies"),
    path("datasets/<int:pk>/studies/new/", studies.new_study, name="study-new"),
    path("studies/<int:pk>/", studies.live, name="study"),
    path("studies/<int:pk>/analysis/", studies.analysis, name="study-analysis"),
    path("studies/<int:pk>/settings/", studies.edit_study, name="study-edit"),
    path("studies/<int:pk>/state/", studies.change_state, name="study-state"),
    path("studies/<int:pk>/delete/", studies.delete, name="study-delete"),
    path("studies/<int:pk>/preview/", studies.preview, name="study-preview"),
    path("studies/<int:pk>/qr.png", studies.qr_code, name="study-qr"),
    path("studies/<int:pk>/average.png", studies.average_map, name="study-average"),
    path("studies/<int:pk>/export/<slug:name>.<slug:extension>", download, {"model": Study}, name="study-export"),
    path("studies/<int:pk>/participants/", review.participant_list, name="study-participants"),
    path("participants/<int:pk>/", review.participant, name="participant"),
    path("participants/<int:pk>/exclude/", review.exclude, EXCLUDE, name="participant-exclude"),
    path("participants/<int:pk>/restore/", review.exclude, {"exclusion": ""}, name="participant-restore"),
    path("participants/<int:pk>/erase/", review.erase_participant, name="participant-erase"),
    *router.urls,
]
