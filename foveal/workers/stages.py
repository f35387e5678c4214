"""How an app declares a kind of job."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from foveal.workers.models import Job

CPU, GPU, INTERACTIVE = "cpu", "gpu", "interactive"
QUEUES = (CPU, GPU, INTERACTIVE)

Output = TypeVar("Output")


class Stage(ABC, Generic[Output]):
    """One step of a job over a list of items, such as image ids. An instance lives for one chunk."""

    title: str
    queue = CPU
    chunk_size = 8
    seconds_allowed = 600
    """A chunk that takes longer is taken to hang, and its process is ended."""
    failure_ends_job = False

    @abstractmethod
    def items(self) -> Sequence[int]:
        """The items not done yet. Leaving out finished ones is what lets a job be retried or resumed."""

    def load(self, items: Sequence[int]) -> None:
        """Fetch what the chunk's items share. A FovealError here ends the whole job."""

    @abstractmethod
    def compute(self, item: int) -> Output:
        """Work on one item without writing to the database. An exception fails it alone; a ModelError, the job."""

    @abstractmethod
    def store(self, outputs: dict[int, Output]) -> None:
        """Save the outputs, in the transaction that marks the chunk as done."""

    def describe(self, item: int) -> str:
        """The item's name in a list of failures. `load` may not have been called."""
        return self.title


class SingleStage(Stage[Output]):
    """A step over everything at once, without which the job cannot go on."""

    failure_ends_job = True
    seconds_allowed = 3600

    def items(self) -> Sequence[int]:
        return [0]

    def compute(self, item: int) -> Output:
        return self.work()

    def store(self, outputs: dict[int, Output]) -> None:
        self.save(outputs[0])

    @abstractmethod
    def work(self) -> Output: ...

    @abstractmethod
    def save(self, output: Output) -> None: ...


@dataclass(frozen=True)
class JobKind:
    stages: Callable[[Job], Sequence[Stage[Any]]]
    page: str
    """The name of the URL that shows the job's subject."""
    on_end: Callable[[Job], None] = lambda job: None
    can_retry: bool = True


JOB_KINDS: dict[str, JobKind] = {}


def stages_of(job: Job) -> Sequence[Stage[Any]]:
    return JOB_KINDS[job.kind].stages(job)
