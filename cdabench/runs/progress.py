"""Progress and time left, on stderr: a bar on a terminal, and a line for each finished run."""

import logging
import statistics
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
    """The seconds that a job's fold may take, judged by the same model's folds on the same data."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._seen: dict[tuple[str, str], list[float]] = defaultdict(list)
        for record in records:
            if (seconds := record.cost("cpu_seconds")) is not None:
                name = record.model.name, record.dataset.fingerprint
                self._seen[name].append(seconds / (record.model.trials + 1))

    def add(self, job: Job, seconds: float) -> None:
        """Note a finished fold."""
        name = job.model.name, job.split.dataset.fingerprint
        self._seen[name].append(seconds / (job.trials + 1))

    def of(self, job: Job) -> float | None:
        """Estimate a fold, or return ``None`` if none like it has been seen."""
        seen = self._seen.get((job.model.name, job.split.dataset.fingerprint))
        return statistics.median(seen[-9:]) * (job.trials + 1) if seen else None


class Reporter:
    """Counts down the folds that each job has ``left``."""

    def __init__(self, left: dict[Job, int], costs: Costs, slots: int) -> None:
        self._left, self._costs, self._slots = left, costs, slots
        self._total = sum(left.values())
        self._spent: list[float] = []
        console = Console(stderr=True)
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("folds"),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not (console.is_terminal or console.is_jupyter),
        )
        self._task = self._bar.add_task("", total=self._total)

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *_error: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def fold_done(self, job: Job, seconds: float) -> None:
        """Count a finished fold."""
        self._left[job] -= 1
        self._costs.add(job, seconds)
        self._spent.append(seconds)
        self._bar.update(self._task, completed=self._done(), description=self._time_left())

    def job_done(self, job: Job) -> None:
        """Count a job that has ended, well or not."""
        del self._left[job]
        if not job.model.control:
            state = f"{self._done()}/{self._total} folds, {self._time_left()}".rstrip(", ")
            logger.info("Ended %s (%s).", job, state)

    def _done(self) -> int:
        return self._total - sum(self._left.values())

    def _time_left(self) -> str:
        if not self._spent or self._done() == self._total:
            return ""
        usual = statistics.fmean(self._spent)
        seconds = sum((self._costs.of(job) or usual) * count for job, count in self._left.items())
        return f"about {duration(seconds / self._slots)} left"
