from django.urls import path

from foveal.platform.api import api_router
from foveal.workers import api, views

router = api_router()
router.register("api/jobs", api.Jobs, "api-job")

urlpatterns = [
    path("projects/<slug:slug>/jobs/", views.job_list, name="jobs"),
    path("jobs/<int:pk>/", views.job_page, name="job"),
    path("jobs/<int:pk>/progress/", views.job_progress, name="job-progress"),
    path("jobs/<int:pk>/cancel/", views.cancel, name="job-cancel"),
    path("jobs/<int:pk>/retry/", views.retry, name="job-retry"),
    path("projects/<slug:slug>/workers/", views.worker_status, name="workers"),
    path("api/workers", api.Workers.as_view(), name="api-workers"),
    *router.urls,
]
