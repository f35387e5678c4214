from foveal.annotations.ranks.models.ground_truth import GroundTruth, GroundTruthImage, RankKind
from foveal.annotations.ranks.models.tasks import Assignment, Task, TaskImage

__all__ = ["Assignment", "GroundTruth", "GroundTruthImage", "RankKind", "Task", "TaskImage"]
