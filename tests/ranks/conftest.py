import pytest

from foveal.annotations.ranks.forms import new_task_arguments
from foveal.annotations.ranks.tasks import create_task
from foveal.datasets.objects import Shape, change_objects
from tests.ranks.bench import showing
from tests.ranks.desk import BOXES, Desk, box_mask
from tests.samples import photos


@pytest.fixture
def outlined(import_files):
    """Five images of 160 × 120, each with a dog, two people and a traffic light."""
    dataset = import_files(photos(5)).dataset
    shapes = [Shape(label, box_mask(*box)) for label, box in BOXES]
    object_set = dataset.object_sets.create(name="boxes", origin="imported")
    change_objects(object_set=object_set, add={image.pk: shapes for image in dataset.images.all()})
    return dataset


@pytest.fixture
def start_task(outlined, member):
    """Creates a task, and returns it with a desk for each of its annotators."""

    def start(annotators=2, **options):
        clients = [member("annotator", f"annotator-{number}") for number in range(1, annotators + 1)]
        names = [client.user.username for client in clients]
        task = create_task(
            **new_task_arguments(dataset=outlined, annotators=names, **{"per_image": annotators} | options)
        )
        return task, *(Desk(client, task.pk) for client in clients)

    return start


@pytest.fixture
def bench(live_server, project, windows):
    """Opens an annotator's workbench from their desk, or a path as any client."""

    def open_bench(who, path=None, **options):
        client, page = getattr(who, "client", who), windows.open(**options)
        page.context.add_cookies(
            [{"name": name, "value": each.value, "url": live_server.url} for name, each in client.cookies.items()]
        )
        page.goto(live_server.url + (path or f"/tasks/{who.task}/annotate/"))
        showing(page)
        return page

    return open_bench
