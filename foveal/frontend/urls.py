from django.urls import path

from foveal.frontend import overview

urlpatterns = [path("projects/<slug:slug>/", overview.project_home, name="project")]
