from django.urls import path

from foveal.demo.tour import tour
from foveal.frontend import overview

urlpatterns = [
    path("projects/<slug:slug>/", overview.project_home, name="project"),
    path("projects/<slug:slug>/tour/", tour, name="tour"),
]
