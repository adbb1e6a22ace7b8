"""Progress and time left, on stderr: a bar on a terminal, or a line in a notebook."""

import logging
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from cdabench.records.schema import Record
from cdabench.runs.job import Job
from cdabench.text import duration

logger = logging.getLogger(__name__)


class Costs:
    """Estimates the seconds of a fold from earlier folds of the same model on as large a matrix."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._seen: dict[tuple[str | int, ...], list[float]] = defaultdict(list)
        for record in records:
            if (seconds := record.cost("cpu_seconds")) is not None:
                counts = record.dataset.counts
                name = record.model.name, counts["circrnas"], counts["diseases"]
                self._seen[name].append(seconds / (record.model.trials + 1))

    def add(self, job: Job, seconds: float) -> None:
        """Note a finished fold."""
        name = job.model.name, *job.split.dataset.shape
        self._seen[name].append(seconds / (job.trials + 1))

    def of(self, job: Job) -> float | None:
        """Estimate a fold, or return ``None`` if none like it has been seen."""
        seen = self._seen.get((job.model.name, *job.split.dataset.shape))
        return statistics.median(seen[-9:]) * (job.trials + 1) if seen else None


class Reporter:
    """Counts down the folds that each job has ``left``."""

    def __init__(self, left: dict[Job, int], costs: Costs, slots: int) -> None:
        self._left = left
        self._costs = costs
        self._slots = slots
        self._spent: list[float] = []
        console = Console(stderr=True)
        # In a notebook, rich can draw a bar only with ipywidgets.
        self._in_notebook = console.is_jupyter
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("folds"),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=self._in_notebook or not console.is_terminal,
        )
        self._task = self._bar.add_task("", total=self._total())

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        self._show()
        return self

    def __exit__(self, *_error: object) -> None:
        if not self._bar.disable:
            self._bar.stop()
        if self._in_notebook:
            print(file=sys.stderr)

    def fold_done(self, job: Job, seconds: float, left: int) -> None:
        """Count a finished fold, after which its job has ``left`` more."""
        self._left[job] = left
        self._costs.add(job, seconds)
        self._spent.append(seconds)
        self._show()

    def job_done(self, job: Job) -> None:
        """Count a job that has finished or failed."""
        del self._left[job]
        if not job.model.control:
            logger.info("Ended %s (%s).", job, self._state())

    def _show(self) -> None:
        done = len(self._spent)
        self._bar.update(
            self._task, completed=done, total=self._total(), description=self._time_left()
        )
        if self._in_notebook:
            print(f"{self._state():50}", end="\r", file=sys.stderr, flush=True)

    def _total(self) -> int:
        return len(self._spent) + sum(self._left.values())

    def _state(self) -> str:
        state = f"{len(self._spent)}/{self._total()} folds"
        time_left = self._time_left()
        return f"{state}, {time_left}" if time_left else state

    def _time_left(self) -> str:
        if not self._spent or not any(self._left.values()):
            return ""
        usual = statistics.fmean(self._spent)
        seconds = sum((self._costs.of(job) or usual) * count for job, count in self._left.items())
        return f"about {duration(seconds / self._slots)} left"
