"""What a package imports in order to add a method or a metric. See docs/adding-a-method.md."""

from foveal.evaluation.declarations import Parameter
from foveal.evaluation.kinds.object_rank.measures import METRICS as ORDER_METRICS
from foveal.evaluation.kinds.object_rank.methods import METHODS as ORDER_METHODS
from foveal.evaluation.kinds.saliency.case import CellScores
from foveal.evaluation.kinds.saliency.measures import METRICS as MAP_METRICS
from foveal.evaluation.kinds.saliency.methods import METHODS as CELL_METHODS
from foveal.evaluation.maps.sources import MAPS

__all__ = ["CELL_METHODS", "MAPS", "MAP_METRICS", "ORDER_METHODS", "ORDER_METRICS", "CellScores", "Parameter"]
