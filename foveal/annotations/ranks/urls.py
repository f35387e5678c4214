from django.urls import path

from foveal.annotations.ranks.api.assignments import Assignments
from foveal.annotations.ranks.api.ground_truths import GroundTruths
from foveal.annotations.ranks.api.outlining import Outlining
from foveal.annotations.ranks.api.reviews import Reviews
from foveal.annotations.ranks.api.tasks import Tasks
from foveal.annotations.ranks.models import GroundTruth, Task
from foveal.annotations.ranks.views import ground_truths, tasks, workbench
from foveal.platform.api import api_router
from foveal.platform.views.exports import download

router = api_router()
router.register("api/tasks", Tasks, "api-task")
router.register("api/task-images", Reviews, "api-task-image")
router.register("api/task-images", Outlining, "api-outlining")
router.register("api/assignments", Assignments, "api-assignment")
router.register("api/ground-truths", GroundTruths, "api-ground-truth")

EXPORT = "export/<slug:name>.<slug:extension>"

urlpatterns = [
    path("projects/<slug:slug>/tasks/", tasks.task_list, name="tasks"),
    path("datasets/<int:pk>/tasks/", tasks.dataset_tasks, name="dataset-tasks"),
    path("datasets/<int:pk>/tasks/new/", tasks.new_task, name="task-new"),
    path("tasks/<int:pk>/", tasks.task_page, name="task"),
    path("tasks/<int:pk>/settings/", tasks.task_settings, name="task-settings"),
    path("tasks/<int:pk>/state/", tasks.open_or_close, name="task-state"),
    path("tasks/<int:pk>/delete/", tasks.delete, name="task-delete"),
    path(f"tasks/<int:pk>/{EXPORT}", download, {"model": Task}, name="task-export"),
    path("tasks/<int:pk>/annotate/", workbench.annotate, name="task-annotate"),
    path("task-images/<int:pk>/", workbench.review, name="task-review"),
    path("task-images/<int:pk>/display.jpg", workbench.image, name="task-image"),
    path("ground-truths/<int:pk>/", ground_truths.ground_truth, name="ground-truth"),
    path(f"ground-truths/<int:pk>/{EXPORT}", download, {"model": GroundTruth}, name="ground-truth-export"),
    *router.urls,
]
