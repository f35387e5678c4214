"""The Celery app: Redis where it is configured, and otherwise a folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery, Task
from django.conf import settings
from django.db import close_old_connections

logger = logging.getLogger(__name__)

app = Celery("foveal", fixups=[])
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    app.conf.broker_transport_options = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 10,
        # The ledger sends lost messages again. And a worker whose acknowledgement fails never takes another message.
        "ack_emulation": False,
    }
else:
    folder = settings.HOME / "queue"
    (folder / "messages").mkdir(parents=True, exist_ok=True)
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "foveal.workers.transport:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": str(folder / "messages"),
        "control_folder": str(folder / "control"),
        "polling_interval": 0.05,
    }


@app.task(name="foveal.work_on_chunk", bind=True)  # type: ignore[untyped-decorator]
def work_on_chunk(task: Task, chunk_id: int) -> None:
    with _fresh_connection():
        task.app.runner.work(chunk_id)


@app.task(name="foveal.do_errand")  # type: ignore[untyped-decorator]
def do_errand(errand_id: int) -> None:
    from foveal.workers import errands

    with _fresh_connection():
        errands.do_errand(errand_id)


@contextmanager
def _fresh_connection() -> Iterator[None]:
    try:
        close_old_connections()
        yield
    except Exception:
        # Celery would log the exception's message. A chunk comes back by itself once its lease has lapsed.
        logger.exception("A task was dropped.")
