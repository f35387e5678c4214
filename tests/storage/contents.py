"""Prints all that the installation in the environment shows its users: every CSV export, its pages and its files."""

import hashlib
import json
import sys

from foveal.platform.bootstrap import load_django
from tests.samples import csv_rows

PAGES_PER_MODEL = 12


def contents_of(deployment, *, pages=False):
    command = (sys.executable, "-m", "tests.storage.contents", *(["--pages"] if pages else []))
    return json.loads(type(deployment)(deployment.folder, command, **deployment.environment).run().stdout)


def _exports():
    from django.apps import apps

    from foveal.platform.errors import FovealError
    from foveal.platform.exports import _exports, exports_of

    for model in filter(_exports.__contains__, apps.get_models()):
        for row in model.objects.order_by("pk"):
            for export in (export for export in exports_of(row) if "csv" in export.formats):
                try:
                    table = csv_rows(b"".join(export.formats["csv"](row)))
                except FovealError:
                    continue
                yield f"{model._meta.model_name} {row.pk} {export.name}", table


def _pages():
    from django.apps import apps
    from django.test import Client

    from foveal.platform.projects import operator

    client = Client(headers={"host": "localhost"})
    client.force_login(operator())
    for model in (model for model in apps.get_models() if hasattr(model, "get_absolute_url")):
        for row in model.objects.order_by("pk")[:PAGES_PER_MODEL]:
            yield row.get_absolute_url(), client.get(row.get_absolute_url(), follow=True).status_code


if __name__ == "__main__":
    load_django()
    from foveal.platform.storage import PROJECTS, files_under, read_file

    files = {name: hashlib.sha256(read_file(name)).hexdigest() for name in files_under(PROJECTS)}
    print(json.dumps({"exports": dict(_exports()), "files": files, "pages": dict(_pages() if sys.argv[1:] else ())}))
