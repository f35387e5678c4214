"""The workers, their queues and their models, as the status page and the API show them."""

from collections import Counter
from typing import Any

from django.db.models import Sum

from foveal.vision.models import roles
from foveal.workers.capabilities import obstacles
from foveal.workers.models import Chunk, Worker
from foveal.workers.stages import CPU, GPU, INTERACTIVE

PURPOSES = {CPU: "Imports, and runs without models", GPU: "Runs with models", INTERACTIVE: "Mask proposals"}


def status() -> dict[str, list[dict[str, Any]]]:
    workers = list(Worker.alive())
    serving = Counter(queue for worker in workers for queue in worker.queues)
    totals = Chunk.objects.values_list("queue", "state").annotate(total=Sum("size"))
    items = {(queue, state): total for queue, state, total in totals}
    return {
        "workers": [
            {
                "name": worker.name,
                "queues": [queue for queue in worker.queues if queue in PURPOSES],
                "device": worker.device,
                "loaded_models": worker.loaded_models,
            }
            for worker in workers
        ],
        "queues": [
            {
                "name": queue,
                "purpose": purpose,
                "workers": serving[queue],
                "working": items.get((queue, Chunk.State.CLAIMED), 0),
                "waiting": items.get((queue, Chunk.State.WAITING), 0),
            }
            for queue, purpose in PURPOSES.items()
        ],
        "models": [
            {
                "role": role.name,
                "name": name,
                "default": name == role.allowed()[0],
                "loaded": any(name in worker.loaded_models for worker in workers),
                "obstacle": obstacle,
            }
            for role in roles().values()
            for name, obstacle in obstacles(role, GPU).items()
        ],
    }
