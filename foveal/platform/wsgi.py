import gc
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.urls import reverse

from foveal.platform.bootstrap import load_django

WHOLE_BYTES = 2**20

load_django()
handler = WSGIHandler()
reverse("home")  # Imports every view now, so that no request pays for it.
gc.freeze()  # Or each full collection would walk all those modules, for 70 ms.


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    """Granian sends a list in one piece, and passes anything else between threads block by block."""
    response: Any = handler(environ, start_response)
    if response.streaming and int(response.get("Content-Length", WHOLE_BYTES)) >= WHOLE_BYTES:
        return response  # type: ignore[no-any-return]
    with closing(response):
        return [response.getvalue()]
