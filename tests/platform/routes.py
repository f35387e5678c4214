"""Every route of the site, and real addresses for it.

A new route needs nothing here if its `pk` follows a known noun and its other parameters are known, or if a page links
to it. If it needs rows of a new sort, add them in world.py.
"""

import re
from itertools import product
from urllib.parse import urlsplit

from django.urls import URLResolver, get_resolver, resolve

from foveal.evaluation.kinds import run_kinds
from foveal.evaluation.models import Result
from foveal.platform.exports import exports_of
from tests.platform.world import rows_of

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
# Where a route's noun is not the plural of its model's name.
MODELS = {
    "studies": "study",
    "members": "membership",
    "participants": "participation",
    "tokens": "apitoken",
    "account": "apitoken",
}
ROW_PARAMETERS = {
    "image_pk": "image",
    "set_pk": "objectset",
    "source_pk": "clicksource",
    "object_pk": "imageobject",
    "result_pk": "result",
}


def all_routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        yield from all_routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def route_of(url):
    return resolve(urlsplit(url).path).route


def parameters_of(route):
    return PARAMETER.findall(route)


def fill(route, values):
    return "/" + PARAMETER.sub(lambda found: str(values[found[1]]), route)


class Addresses:
    def __init__(self, project, linked=()):
        self.project, self.linked = project, [(route_of(url), url) for url in linked]
        self.rows = {model._meta.model_name: rows for model, rows in rows_of(project).items()}
        self.rows["result"] = Result.objects.filter(configuration__run__dataset__project=project)

    def of(self, route):
        """Those that pages link to, and then those that the route's parameters allow."""
        yield from (url for its_route, url in self.linked if its_route == route)
        names = parameters_of(route)
        if route.startswith("^"):
            return
        for row in self.rows.get(self.model_of(route), []) if "pk" in names else [None]:
            for values in product(*(self._choices(name, row) for name in names)):
                yield fill(route, dict(zip(names, values, strict=True)))

    def model_of(self, route):
        noun = route.lstrip("/").removeprefix("api/").partition("/")[0]
        return MODELS.get(noun, noun.replace("-", "").removesuffix("s"))

    def _choices(self, name, row):
        if name == "result_pk":
            return self.rows["result"].filter(configuration__run=row).values_list("pk", flat=True)[:4]
        if name in ROW_PARAMETERS:
            return self.rows[ROW_PARAMETERS[name]].values_list("pk", flat=True)[:4]
        exports = exports_of(row)[:1] if row else []
        return {
            "pk": [row and row.pk],
            "slug": [self.project.slug],
            "kind": list(run_kinds()),
            "index": [0],
            "name": [export.name for export in exports],
            "extension": [extension for export in exports for extension in export.formats] or ["csv"],
        }.get(name, [])
