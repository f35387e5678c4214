"""Log lines that hold no personal data: JSON, or plain text on a terminal.

Paths hold participants' tokens and sign-in links, so a request is named by its route. An exception's message can
quote anything that was sent, so only its type and place are kept, unless it is about the system or the database.
"""

import json
import logging
import sys
import time
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import MiddlewareNotUsed
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

logger = logging.getLogger("foveal.requests")

FIELDS = ("status_code", "ms", "job", "kind", "state", "chunk", "attempt", "queues")
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if isinstance(request := getattr(record, "request", None), HttpRequest):
            method = request.method if request.method in METHODS else "other"
            line |= {"message": "Request", "method": method, "route": _route(request)}
        line |= {name: getattr(record, name) for name in FIELDS if hasattr(record, name)}
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = _describe(error)
            line["traceback"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        return _as_text(line) if sys.stderr.isatty() else json.dumps(line)


def _route(request: HttpRequest) -> str:
    try:
        return f"/{resolve(request.path_info).route}"
    except Resolver404:
        return "/static/" if request.path_info.startswith("/static/") else "unknown"


def _describe(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OperationalError | ImportError):
        return f"{name}: {error}".splitlines()[0]
    return f"{name}: {error.strerror}" if isinstance(error, OSError) and error.strerror else name


def _as_text(line: dict[str, Any]) -> str:
    start = "{time} {level} {logger}: {message}".format(**line)
    fields = (f"{name}={value}" for name, value in list(line.items())[4:] if name != "traceback")
    return "\n    ".join([" ".join([start, *fields]), *line.get("traceback", [])])


def log_requests(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    if not logger.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        ms = round(1000 * (time.perf_counter() - start), 1)
        logger.info("Request", extra={"request": request, "status_code": response.status_code, "ms": ms})
        return response

    return middleware
