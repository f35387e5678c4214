"""A dataset's leaderboards. Runs share one only if they scored the same images against the same ground truth."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

import orjson
from django.db.models import Q

from foveal.datasets.models import Dataset
from foveal.evaluation.columns import StoredColumns
from foveal.evaluation.comparisons import Comparisons, against_the_best
from foveal.evaluation.declarations import Metric, Parameter
from foveal.evaluation.fields import listed
from foveal.evaluation.kind import RunKind
from foveal.evaluation.kinds import run_kinds
from foveal.evaluation.leaderboard import Leaderboard, ranked, shown_metrics
from foveal.evaluation.models import Configuration, Run
from foveal.platform.storage import read_file, write_file
from foveal.workers.models import Job
from foveal.workers.stages import SingleStage


@dataclass
class Board:
    """`entries` are the configurations of all its runs, newest first."""

    kind: RunKind
    basis: str
    settings: dict[str, Any]
    entries: list[Configuration]

    @property
    def run(self) -> Run:
        return self.entries[0].run

    @property
    def key(self) -> str:
        return "-".join([self.kind.name, self.basis, *map(str, self.settings.values())])

    @property
    def title(self) -> str:
        count, subset = self.run.summary["images"], self.run.subset
        images = f"{count:,} image{'s' * (count != 1)}" + (f" of {subset}" if subset else "")
        settings = (f"{name} {value}" for name, value in self.settings.items())
        return " · ".join([self.kind.title, images, *settings, f"run {self.run.pk}"])

    @property
    def launch_query(self) -> str:
        """Fills in the launch form so that the new run joins this board."""
        images = {"subset": self.run.subset_id or "", "limit": self.run.entries.count()}
        truth = {name: self.run.parameters[name] for name in self.kind.truth_parameters}
        return urlencode(images | truth | self.settings)

    @property
    def tables(self) -> dict[str, tuple[str, ...]]:
        """Those that have any value, by title."""
        estimates = self.estimates.values()
        every = {"Main": self.kind.leaderboard, **self.kind.all_tables()}
        return {
            title: keys for title, keys in every.items() if any(row[key]["images"] for row in estimates for key in keys)
        } or every

    @cached_property
    def configurations(self) -> dict[str, Configuration]:
        """By label. Of configurations that did the same, the newest stands for all."""
        distinct: dict[tuple[str, bytes], Configuration] = {}
        for each in self.entries:
            distinct.setdefault((self._label(each), self._inputs(each)), each)
        uses = Counter(label for label, _ in distinct)
        return {
            label + (f", run {each.run_id}" if uses[label] > 1 else ""): each for (label, _), each in distinct.items()
        }

    def _label(self, configuration: Configuration) -> str:
        """The method, with the parameters in which it departs from the defaults."""
        unsaid = {*self.kind.truth_parameters, *self.kind.board_parameters, "predictions", "method_name"}
        defaults = {name: listed(each.default)[0] for name, each in self._parameters.items()}
        said = (
            f"{name}={value}"
            for name, value in sorted(configuration.parameters.items())
            if name not in unsaid and value != defaults.get(name)
        )
        return self.kind.name_of(configuration) + (f" ({text})" if (text := ", ".join(said)) else "")

    @cached_property
    def _parameters(self) -> dict[str, Parameter]:
        return self.kind.all_parameters()

    def _inputs(self, configuration: Configuration) -> bytes:
        """What a label does not tell: which file, fitted readouts and version of the objects it read."""
        run, parameters = configuration.run, configuration.parameters
        upload = run.pk if "predictions" in parameters else None
        readouts = run.pinned["learned"]["readouts"] if "predictor" in parameters else None
        return orjson.dumps([upload, readouts, run.pinned.get("objects")], option=orjson.OPT_SORT_KEYS)

    @cached_property
    def estimates(self) -> dict[str, dict[str, Any]]:
        """Each run's own. A metric that was added after a run is undefined for it."""
        undefined = dict.fromkeys(("value", "low", "high")) | {"images": 0, "undefined": self.run.summary["images"]}
        return {
            label: {key: each.run.summary["estimates"][each.label].get(key, undefined) for key in self.kind.metrics}
            for label, each in self.configurations.items()
        }

    def summary(self, compared: Collection[Metric]) -> dict[str, Any]:
        """In the form of a run's."""
        chosen = self.configurations.items()
        missing = {label: each.run.summary.get("missing", {}).get(each.label, 0) for label, each in chosen}
        return {"estimates": self.estimates, "comparisons": self._comparisons(compared), "missing": missing}

    def _comparisons(self, metrics: Collection[Metric]) -> Comparisons:
        """Kept with the newest run, under a name that changes with the rows."""
        rows = [(label, each.pk, each.run.key.hex) for label, each in self.configurations.items()]
        name = f"{self.run.folder}/comparisons/{sha256(repr([self.key, rows]).encode()).hexdigest()[:32]}.json"
        kept: Comparisons = {}
        with suppress(FileNotFoundError):
            kept = orjson.loads(read_file(name))
        if lacking := [each for each in metrics if each.better and each.key not in kept]:
            roles = {label: self.kind.role_of(each.method) for label, each in self.configurations.items()}
            rivals = {label: row for label, row in self.estimates.items() if roles[label] != "ceiling"}
            columns = StoredColumns(self.configurations)
            kept |= against_the_best(lacking, rivals, columns, columns.bootstrap)
            write_file(name, orjson.dumps(kept))
        return kept

    def leaderboard(self, keys: Sequence[str]) -> Leaderboard:
        first = shown_metrics(self.kind, keys, self.estimates)[:1]
        return ranked(self.run, self.kind, keys, self.summary(first), self.configurations)


def boards_of(dataset: Dataset, *, finishing: Run | None = None) -> list[Board]:
    """The one with the newest run first."""
    finished = Q(job__state=Job.State.DONE) | Q(pk=finishing and finishing.pk)
    runs = dataset.runs.filter(finished, kind__in=[name for name, kind in run_kinds().items() if kind.truth_parameters])
    entries = defaultdict(list)
    for run in runs.select_related("subset").prefetch_related("configurations").order_by("-pk"):
        for each in run.configurations.all() if "basis" in run.summary else ():
            settings = tuple((name, each.parameters[name]) for name in run_kinds()[run.kind].board_parameters)
            entries[run.kind, run.summary["basis"], settings].append(each)
    return [Board(run_kinds()[kind], basis, dict(settings), each) for (kind, basis, settings), each in entries.items()]


class PrepareBoards(SingleStage[None]):
    """On a worker, since resampling a large dataset takes seconds."""

    title = "Updating the leaderboards"

    def __init__(self, run: Run) -> None:
        self.run = run

    def items(self) -> Sequence[int]:
        return [0] if "basis" in Run.objects.get(pk=self.run.pk).summary else []

    def work(self) -> None:
        for board in boards_of(self.run.dataset, finishing=self.run):
            if any(each.run_id == self.run.pk for each in board.entries):
                board.summary(board.kind.tabled_metrics())

    def save(self, output: None) -> None:
        pass
