"""`/health`, for container engines, load balancers and monitors."""

import logging
import time
from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, JsonResponse

from foveal.platform.middleware import Middleware
from foveal.platform.storage import write_file
from foveal.workers.models import Worker
from foveal.workers.stages import CPU

logger = logging.getLogger(__name__)


class HealthMiddleware(Middleware):
    """Comes first, since probes use neither HTTPS nor the site's name."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info not in ("/health", "/health/"):
            return self.get_response(request)
        checks = _check_all(int(time.monotonic()))
        # Studies go on with the database alone, so nothing else takes the site out of service.
        serving = checks["database"]
        status = "ok" if all(checks.values()) else "degraded" if serving else "down"
        headers = {"Cache-Control": "no-store"}
        return JsonResponse({"status": status} | checks, status=200 if serving else 503, headers=headers)


@lru_cache(1)
def _check_all(second: int) -> dict[str, bool]:
    """At most once a second, since anyone may ask."""
    return {name: _passes(check) for name, check in CHECKS.items()}


def _passes(check: Callable[[], bool]) -> bool:
    try:
        return check()
    except Exception:
        logger.warning("A health check failed.", exc_info=True)
        return False


def _database() -> bool:
    Worker.objects.exists()
    return True


def _storage() -> bool:
    write_file("health", b"ok")
    default_storage.delete("health")
    return True


def _queue() -> bool:
    from redis import Redis

    if not settings.REDIS_URL:
        return True
    with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=2) as redis:
        return bool(redis.ping())


CHECKS = {"database": _database, "storage": _storage, "queue": _queue, "workers": lambda: bool(Worker.serving(CPU))}
