"""Small pieces of work that a person is waiting on. They are not jobs: nothing is retried, listed or kept."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.module_loading import import_string

from foveal.platform.errors import FovealError
from foveal.workers.dispatch import publish
from foveal.workers.models import Errand, Worker
from foveal.workers.runner import explain
from foveal.workers.stages import INTERACTIVE

PATIENCE_SECONDS = 15
POLL_SECONDS = 0.01


def ask(function: Callable[..., Any], **arguments: Any) -> Any:
    """Call a module-level function on an interactive worker, from outside any transaction. JSON goes in and out."""
    if not Worker.count_serving(INTERACTIVE):
        raise FovealError("No worker is serving the interactive queue. Start one with `foveal worker`.")
    errand = Errand.objects.create(function=f"{function.__module__}.{function.__name__}", arguments=arguments)
    answers = Errand.objects.filter(pk=errand.pk, answer__isnull=False).values_list("answer", flat=True)
    try:
        publish("foveal.do_errand", [errand.pk], INTERACTIVE)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (answer := answers.first()) is None:
            if time.monotonic() > deadline:
                raise FovealError("The worker did not answer in time. Try again.")
            time.sleep(POLL_SECONDS)
    finally:
        abandoned = Errand.objects.filter(created_at__lt=timezone.now() - timedelta(hours=1))
        (Errand.objects.filter(pk=errand.pk) | abandoned).delete()
    if "error" in answer:
        raise FovealError(answer["error"])
    return answer["value"]


def do_errand(errand_id: int) -> None:
    if errand := Errand.objects.filter(pk=errand_id).first():
        try:
            answer = {"value": import_string(errand.function)(**errand.arguments)}
        except Exception as error:
            answer = {"error": explain(error)}
        Errand.objects.filter(pk=errand_id).update(answer=answer)
