"""The agreements that a run's latest trials have worked out. The next trial usually changes one method at most."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from threading import Lock

from foveal.evaluation.kinds.roi_rank.agreement import Agreement
from foveal.evaluation.models import Run

SPARE_PLACES = 2


class RecentAgreements:
    def __init__(self, methods: int) -> None:
        self._places, self._kept, self._lock = methods + SPARE_PLACES, dict[Hashable, Agreement](), Lock()

    def get(self, key: Hashable, work_out: Callable[[], Agreement]) -> Agreement:
        with self._lock:
            agreement = self._kept[key] = self._kept.pop(key) if key in self._kept else work_out()
            if len(self._kept) > self._places:
                del self._kept[next(iter(self._kept))]
            return agreement


def recent_agreements(run: Run, methods: int) -> RecentAgreements:
    """Shared only once the run has ended, and until a retry changes it."""
    ended_at = run.job and run.job.ended_at
    return _shared((run.key, ended_at), methods) if ended_at else RecentAgreements(methods)


@lru_cache(maxsize=1)
def _shared(version: Hashable, methods: int) -> RecentAgreements:
    return RecentAgreements(methods)
