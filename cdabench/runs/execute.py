"""Running jobs: reuse what is finished, resume what is not, and record each as it ends."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cdabench.protocols.fold import Fold
from cdabench.records.schema import Record, Status
from cdabench.records.store import shipped_records, write_record
from cdabench.runs.checkpoints import Checkpoints
from cdabench.runs.job import Job
from cdabench.runs.progress import Costs, Reporter
from cdabench.runs.reuse import Earlier, keep_usage
from cdabench.runs.summary import new_record
from cdabench.runs.task import Task
from cdabench.workers import memory
from cdabench.workers.execution import Execution
from cdabench.workers.fresh import FitError
from cdabench.workers.usage import UNSTEADY, merged

logger = logging.getLogger(__name__)


def execute(
    jobs: Sequence[Job],
    folder: Path,
    execution: Execution,
    on_record: Callable[[Record], None] = lambda _: None,
) -> list[Record]:
    """Return a record for each job, kept in ``folder``. ``on_record`` gets each as it is known."""
    earlier, keys = Earlier(folder), {job: job.key(execution.device) for job in jobs}
    # On a cluster, nobody can say which device `auto` will find.
    reuse = not execution.rerun and execution.device != "auto"
    records: dict[str, Record] = {}
    waiting: dict[str, Job] = {}
    for job, key in keys.items():
        done, obstacle = earlier.finished(key) if reuse else (None, None)
        if done:
            records[key] = done
            on_record(done)
        elif reason := job.reason_to_skip():
            logger.warning("Skipped %s. %s", job, reason)
            records[key] = earlier.skipped(key, reason) or new_record(
                key, job.part, job.split, "skipped", error=reason
            )
            write_record(records[key], folder)
        else:
            waiting[key] = job
            if obstacle:
                _announce(f"Training {job} again: {obstacle}.")
    if reused := [each.label for each in records.values() if each.status == "finished"]:
        names = ", ".join(list(dict.fromkeys(reused))[:3]) + ", ..." * (len(set(reused)) > 3)
        _announce(f"Reused {len(reused)} finished run(s) ({names}); --rerun would train again.")
    if waiting:
        with Checkpoints(folder / "unfinished", waiting, resume=reuse) as checkpoints:
            batch = _Batch(waiting, folder, checkpoints, execution, earlier.look)
            with closing(batch.run(Costs([*shipped_records(), *earlier.records]))) as ended:
                for record in ended:
                    records[record.key] = record
                    on_record(record)
    return [records[key] for key in keys.values()]


def _announce(text: str) -> None:
    """Python shows only warnings unless logging is set up. The command line drops that word."""
    logger.warning("%s", text, extra={"note": True})


class _Batch:
    """The jobs that need training, and the folds that each has finished."""

    def __init__(
        self,
        jobs: dict[str, Job],
        folder: Path,
        checkpoints: Checkpoints,
        execution: Execution,
        look: Callable[[str], str],
    ) -> None:
        self._folder, self._checkpoints, self._execution = folder, checkpoints, execution
        self._keys, self._started = {job: key for key, job in jobs.items()}, dict[Job, datetime]()
        self._results = {job: checkpoints.results(key, look) for key, job in jobs.items()}
        if resumed := sum(map(len, self._results.values())):
            _announce(f"Resuming with {resumed} finished fold(s).")

    def run(self, costs: Costs) -> Generator[Record, None, None]:
        """Yield each job's record as it ends."""
        needs = {}
        for job in list(self._results):
            try:
                needs[job] = memory.needed(job.model, job.split.folds[0])
            except Exception as error:
                yield self._fail(job, FitError.of(error), "Estimating memory: ")
        if not (left := {job: len(self._folds_left(job)) for job in needs}):
            return
        with (
            closing(
                self._execution.pool([needs[j] for j in left for _ in range(left[j] or 1)])
            ) as pool,
            Reporter(dict(left), costs, pool.slots) as reporter,
        ):
            for job, count in left.items():
                refusal = pool.refusal(needs[job]) if count else None
                if refusal or not count:
                    yield self._fail(job, refusal) if refusal else self._finish(job)
                    reporter.job_done(job)
            tasks = self._tasks()
            for (job, fold), outcome in pool.completed(tasks, lambda of: of[0] in self._results):
                if isinstance(outcome, FitError):
                    yield self._fail(job, outcome, f"Fold {fold.number + 1}: ")
                else:
                    result, scores = outcome
                    self._checkpoints.add(self._keys[job], result, scores)
                    began = datetime.now(UTC) - timedelta(seconds=result.cost.seconds)
                    self._started[job] = min(self._started.get(job, began), began)
                    self._results[job].append(result)
                    reporter.fold_done(job, result.cost.seconds)
                    if len(self._results[job]) < len(job.split.folds):
                        continue
                    yield self._finish(job)
                reporter.job_done(job)

    def _folds_left(self, job: Job) -> list[Fold]:
        done = {(each.cost.repeat, each.cost.number) for each in self._results[job]}
        return [fold for fold in job.split.folds if (fold.repeat, fold.number) not in done]

    def _tasks(self) -> Iterator[tuple[tuple[Job, Fold], Task]]:
        # Controls go first: they are quick, and even an interrupted board should have them.
        for job in sorted(self._results, key=lambda job: not job.model.control):
            for fold in self._folds_left(job):
                if job in self._results:
                    yield (job, fold), job.task(fold, self._execution)

    def _record(self, job: Job, status: Status, **fields: Any) -> Record:
        mistakes = job.mistakes.made if job.mistakes else ()
        fields |= {
            "mistakes": mistakes,
            "device": self._execution.device,
            "started": self._started.get(job),
        }
        return new_record(self._keys[job], job.part, job.split, status, **fields)

    def _finish(self, job: Job) -> Record:
        usage = merged(each.usage for each in self._results[job])
        for key, state in usage.items():
            if state == UNSTEADY and (key.endswith(".py") or key.startswith("library ")):
                return self._fail(job, FitError(f"Its folds used different versions of the {key}."))
        record = self._record(job, "finished", results=self._results.pop(job))
        write_record(record, self._folder)
        self._checkpoints.release(self._keys[job], self._folder / record.id)
        keep_usage(usage, self._folder / record.id)
        return record

    def _fail(self, job: Job, failure: FitError, where: str = "") -> Record:
        del self._results[job]
        record = self._record(
            job, "failed", error=where + failure.cause, traceback=failure.traceback
        )
        path = write_record(record, self._folder)
        more = f" The traceback is in {path}." if failure.traceback else ""
        logger.warning("%s failed. %s.%s", job, str(record.error).rstrip("."), more)
        return record
