"""Running jobs: reuse what is finished, resume what is not, and record each as it ends."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cdabench.protocols.fold import Fold
from cdabench.records.record_files import write_record
from cdabench.records.schema import Record, Status
from cdabench.records.scores import fold_name
from cdabench.records.store import official_records
from cdabench.runs.execution import Execution, needed_memory
from cdabench.runs.isolation import FitError
from cdabench.runs.job import Job
from cdabench.runs.pools import Pool
from cdabench.runs.progress import Costs, Reporter
from cdabench.runs.reuse import Checkpoints, Fingerprints, FinishedRun, History
from cdabench.runs.summary import new_record
from cdabench.runs.task import FoldResult

logger = logging.getLogger(__name__)


def execute(
    jobs: Sequence[Job],
    folder: Path,
    execution: Execution,
    on_record: Callable[[Record], None] = lambda _: None,
) -> list[Record]:
    """Return a record for each job, kept in ``folder``. ``on_record`` gets each as it is known."""
    history = History(folder)
    keys = {job: job.key(execution.device) for job in jobs}
    records: dict[str, Record] = {}
    waiting: dict[str, _Run] = {}
    for job, key in keys.items():
        earlier = None if execution.rerun else history.finished(key)
        if earlier and not earlier.fingerprints.need_refit(job, execution):
            records[key] = earlier.record
            on_record(earlier.record)
        elif reason := job.reason_to_skip():
            logger.warning("Skipped %s. %s", job, reason)
            records[key] = history.skipped(key, reason) or new_record(
                key, job.part, job.split, "skipped", error=reason
            )
            write_record(records[key], folder)
        else:
            waiting[key] = _Run(job, key, earlier)
    if reused := [record.label for record in records.values() if record.status == "finished"]:
        note(
            f"Reused {len(reused)} finished run(s) ({some_of(reused)}); --rerun would train again."
        )
    if waiting:
        with Checkpoints(folder / "unfinished", waiting, resume=not execution.rerun) as checkpoints:
            batch = _Batch(list(waiting.values()), folder, checkpoints, execution)
            with closing(batch.run(Costs([*official_records(), *history.records]))) as ended:
                for record in ended:
                    records[record.key] = record
                    on_record(record)
    return [records[key] for key in keys.values()]


def note(text: str) -> None:
    """Tell the user. It is logged as a warning, since Python hides lower levels by default."""
    logger.warning("%s", text, extra={"note": True})


def some_of(names: Iterable[str]) -> str:
    """List the first few of some names."""
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct if len(distinct) <= 3 else [*distinct[:3], "..."])


@dataclass(eq=False)
class _Run:
    """A job that needs at least one fit.

    Attributes:
        earlier: a finished run that is reused if a refit agrees with it.
        results: the finished folds, by name.
        refit: the fold to fit again before ``earlier`` or ``results`` are trusted.
    """

    job: Job
    key: str
    earlier: FinishedRun | None
    results: dict[str, FoldResult] = field(default_factory=dict)
    refit: Fold | None = None
    started: datetime | None = None

    def has(self, fold: Fold) -> bool:
        return fold_name(fold.repeat, fold.number) in self.results

    def next_folds(self) -> list[Fold]:
        if self.refit:
            return [self.refit]
        return [fold for fold in self.job.split.folds if not self.has(fold)]

    def fingerprints(self) -> Fingerprints:
        return Fingerprints.of(list(self.results.values()))


class _Batch:
    """The runs of one command that have not ended yet."""

    def __init__(
        self, runs: list[_Run], folder: Path, checkpoints: Checkpoints, execution: Execution
    ) -> None:
        # Controls go first: they are quick, and even an interrupted board should have them.
        self._open = dict.fromkeys(sorted(runs, key=lambda run: not run.job.model.control))
        self._folder = folder
        self._checkpoints = checkpoints
        self._execution = execution
        for run in runs:
            run.results = {result.name: result for result in checkpoints.results(run.key)}
            if run.earlier or (run.results and run.fingerprints().need_refit(run.job, execution)):
                folds = run.job.split.folds
                run.refit = next(filter(run.has, folds), folds[0])
        if resumed := sum(len(run.results) for run in runs if not run.refit):
            note(f"Resuming with {resumed} finished fold(s).")
        if checked := [run.job.part.label for run in runs if run.refit]:
            note(f"Refitting one fold of {some_of(checked)} as a check; --reuse would skip this.")

    def run(self, costs: Costs) -> Generator[Record]:
        """Yield each run's record as it ends."""
        needs = {}
        for run in list(self._open):
            try:
                needs[run] = needed_memory(run.job.model, run.job.split.folds[0])
            except Exception as error:
                yield self._fail(run, FitError.of(error), "Estimating memory: ")
        if not needs:
            return
        fold_needs = [need for run, need in needs.items() for _ in run.job.split.folds]
        left = {run.job: len(run.next_folds()) for run in needs}
        with (
            closing(self._execution.pool(fold_needs)) as pool,
            Reporter(left, costs, pool.slots) as reporter,
        ):
            for run, need in needs.items():
                if not run.next_folds():
                    yield self._finish(run)
                    reporter.job_done(run.job)
                elif refusal := pool.refusal(need):
                    yield self._fail(run, refusal)
                    reporter.job_done(run.job)
            yield from self._fit([run for run in self._open if run.refit], pool, reporter)
            yield from self._fit(list(self._open), pool, reporter)

    def _fit(self, runs: list[_Run], pool: Pool, reporter: Reporter) -> Iterator[Record]:
        """Fit the next folds of these runs, and yield the records of those that end."""
        tasks = (
            ((run, fold), run.job.task(fold, self._execution))
            for run in runs
            for fold in run.next_folds()
            if run in self._open
        )
        for (run, fold), outcome in pool.completed(tasks, lambda label: label[0] in self._open):
            record: Record | None
            if isinstance(outcome, FitError):
                where = "Refit of fold" if run.refit else "Fold"
                record = self._fail(run, outcome, f"{where} {fold.number + 1}: ")
            else:
                result, scores = outcome
                record = self._accept(run, result, scores)
                left = 0 if record else len(run.job.split.folds) - len(run.results)
                reporter.fold_done(run.job, result.cost.seconds, left)
            if record:
                yield record
                reporter.job_done(run.job)

    def _accept(self, run: _Run, result: FoldResult, scores: bytes | None) -> Record | None:
        """Keep a fitted fold, and return the run's record if that ends the run."""
        if run.refit:
            run.refit = None
            if run.earlier and run.earlier.fingerprints.agree_with(result):
                note(f"Reused {run.job}: the refit gave the same scores.")
                self._checkpoints.discard(run.key)
                del self._open[run]
                return run.earlier.record
            if run.fingerprints().agree_with(result):
                note(f"Resuming with {len(run.results)} finished fold(s) of {run.job}.")
            else:
                note(f"Training {run.job} again: the refit gave other scores.")
                self._checkpoints.discard(run.key)
                run.results.clear()
        self._checkpoints.add(run.key, result, scores)
        run.results[result.name] = result
        began = datetime.now(UTC) - timedelta(seconds=result.cost.seconds or 0)
        run.started = min(run.started or began, began)
        return self._finish(run) if len(run.results) == len(run.job.split.folds) else None

    def _finish(self, run: _Run) -> Record:
        results = list(run.results.values())
        record = self._end(run, "finished", results=results)
        write_record(record, self._folder)
        self._checkpoints.release(run.key, results, self._folder / record.id)
        if names := results[0].observed.session:
            note(f"{run.job} used this session's {some_of(names)}, not the value in its file.")
        return record

    def _fail(self, run: _Run, failure: FitError, where: str = "") -> Record:
        record = self._end(run, "failed", error=where + failure.cause, traceback=failure.traceback)
        path = write_record(record, self._folder)
        more = f" The traceback is in {path}." if failure.traceback else ""
        logger.warning("%s failed. %s.%s", run.job, str(record.error).rstrip("."), more)
        return record

    def _end(self, run: _Run, status: Status, **fields: Any) -> Record:
        del self._open[run]
        run.results = {}
        job = run.job
        fields["mistakes"] = job.mistakes.made if job.mistakes else ()
        fields["device"] = self._execution.device
        return new_record(run.key, job.part, job.split, status, started=run.started, **fields)
