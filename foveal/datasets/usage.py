"""The space that a project's files take."""

from concurrent.futures import Future, ThreadPoolExecutor, wait

from foveal.platform.models import Project
from foveal.platform.storage import storage

# By the folder that holds them: a name for programs, a title, and what frees them.
KINDS = {
    "content": ("images", "Images and depth", "Deleting a dataset frees those that no other one uses."),
    "runs": ("runs", "Runs", "Pictures and uploaded predictions. They go with their run."),
    "cache": ("cache", "Cache", "What models worked out for an image. It goes with the image."),
    "uploads": ("uploads", "Waiting imports", "They go once the import is confirmed or discarded."),
}
FIGURES = [*(name for name, _, _ in KINDS.values()), "total"]
PATIENCE_SECONDS = 0.1

_measurer = ThreadPoolExecutor(1)
_measurements: dict[int, Future[dict[str, int]]] = {}


def storage_use(project: Project) -> dict[str, int]:
    """Bytes by kind and in total, measured in the storage itself."""
    use = dict.fromkeys(FIGURES, 0)
    for file, size in storage.sizes(project.folder):
        if kind := KINDS.get(file.split("/")[2]):
            use[kind[0]] += size
        use["total"] += size
    return use


def storage_use_if_ready(project: Project, *, asked_before: bool) -> dict[str, int] | None:
    """A large project's files take seconds to list, so that goes on in a thread, and the page asks again."""
    measurement = _measurements.get(project.pk)
    if measurement is None or (measurement.done() and not asked_before):
        measurement = _measurements[project.pk] = _measurer.submit(storage_use, project)
    return measurement.result() if wait([measurement], PATIENCE_SECONDS).done else None
