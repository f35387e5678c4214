"""A dashboard's images, worst first."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator

from foveal.evaluation.columns import per_image
from foveal.evaluation.declarations import Metric
from foveal.evaluation.kind import Query
from foveal.evaluation.models import Configuration
from foveal.vision.arrays import Array

PAGE_SIZE = 12


def worst_first(values: Array, shown: Array, metric: Metric, query: Query) -> Any:
    """The page of `shown`, which indexes `values`, that the query asks for. Undefined values come last."""
    order = np.argsort(-values[shown] if metric.better == "lower" else values[shown], kind="stable")
    return Paginator(shown[order].tolist(), PAGE_SIZE).get_page(query.get("page"))


def results_page(configuration: Configuration, metric: Metric, query: Query) -> Any:
    """Of results, each with the metric's `value`."""
    image_ids, values = per_image(configuration, metric)
    page = worst_first(values, np.arange(len(values)), metric, query)
    shown = image_ids[page.object_list].tolist()
    found = configuration.results.filter(object=None, image__in=shown).select_related("image")
    page.object_list = sorted(found, key=lambda result: shown.index(result.image_id))
    for result in page.object_list:
        result.value = result.values.get(metric.key)
    return page
