from django.urls import path

from foveal.evaluation.kinds.roi_rank import api, views

urlpatterns = [
    path("datasets/<int:pk>/predictions/", views.predictions, name="predictions"),
    path("runs/<int:pk>/rerank/", views.keep_trial, name="rerank"),
    path("runs/<int:pk>/trial/<slug:name>.<slug:extension>", views.download, name="trial-export"),
    path("runs/<int:pk>/images/<int:image_pk>/ranks.png", views.rank_layer, name="rank-layer"),
    path("runs/<int:pk>/images/<int:image_pk>/candidates/<int:index>.png", views.candidate_view, name="candidate"),
    path("api/runs/<int:pk>/agreement", api.Agreement.as_view(), name="api-run-agreement"),
    path("api/runs/<int:pk>/rerank", api.Rerank.as_view(), name="api-run-rerank"),
]
