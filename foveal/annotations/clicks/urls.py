from django.urls import path

from foveal.annotations.clicks.views import heatmaps

urlpatterns = [
    path("images/<int:pk>/heatmap.png", heatmaps.heatmap, name="image-heatmap"),
    path("images/<int:pk>/heatmap/<int:source_pk>.png", heatmaps.heatmap, name="image-heatmap"),
]
