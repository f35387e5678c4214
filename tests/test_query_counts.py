"""No page asks the database once per image, click or result."""

import json
import sys

from tests.harness.crawl import pages_of_site
from tests.harness.deployment import Deployment
from tests.harness.enlarge import BUILD_DEMO, enlarge


def count_queries():
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from foveal.evaluation.models import Run
    from foveal.platform.projects import operator

    client, counts = Client(headers={"host": "localhost"}), {}
    client.force_login(operator())

    def get(address):
        with CaptureQueriesContext(connection) as queries:
            response = client.get(address, follow=True)
        counts[address] = len(queries)
        return response

    found = pages_of_site(get, "/projects/demo/", dict(Run.objects.values_list("pk", "kind")))
    return {"?".join(sort): counts[each.url] for sort, each in found.items()}


def test_every_page_makes_no_more_queries_with_a_hundred_times_the_data(tmp_path):
    site = Deployment(tmp_path)
    site.run("migrate")
    site.run("shell", "-c", BUILD_DEMO)
    counter = Deployment(tmp_path, (sys.executable, "-m", "tests.test_query_counts"))
    few = json.loads(counter.run().stdout)
    enlarge(site, 100)
    many = json.loads(counter.run().stdout)
    assert len(few.keys() & many.keys()) > 80
    assert {sort: (count, many[sort]) for sort, count in few.items() if many.get(sort, 0) > count} == {}


if __name__ == "__main__":
    from foveal.platform.bootstrap import load_django

    load_django()
    print(json.dumps(count_queries()))
