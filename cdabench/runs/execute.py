"""Running jobs: reuse what is finished, resume what is not, and record each as it ends."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from cdabench.protocols.fold import Fold
from cdabench.runs import memory
from cdabench.runs.job import Job, index_finished
from cdabench.runs.options import Execution
from cdabench.runs.progress import Costs, Reporter
from cdabench.runs.record import Record
from cdabench.runs.recording import summarise
from cdabench.runs.shipped import shipped_records
from cdabench.runs.staging import Staging
from cdabench.runs.store import read_records, write_record
from cdabench.runs.task import Task
from cdabench.runs.worker import Failure

logger = logging.getLogger(__name__)


def execute(
    jobs: Sequence[Job],
    folder: Path,
    execution: Execution,
    on_record: Callable[[Record], None] = lambda _: None,
) -> list[Record]:
    """Return a record for each job, kept in ``folder``. ``on_record`` gets each as it is known."""
    earlier = read_records(folder)
    finished = index_finished([] if execution.rerun else earlier)
    skipped = {(r.key, r.error): r for r in earlier if r.status == "skipped"}
    records: dict[str, Record] = {}
    waiting: dict[str, Job] = {}
    for job in jobs:
        if done := job.done_in(finished):
            records[job.key] = done
            on_record(done)
        elif reason := job.reason_to_skip():
            logger.warning("Skipped %s. %s", job, reason)
            records[job.key] = skipped.get((job.key, reason)) or job.record("skipped", error=reason)
            write_record(records[job.key], folder)
        else:
            waiting[job.key] = job
    if reused := sum(1 for job in jobs if job.done_in(finished) and not job.model.control):
        logger.info("Reused %d finished run(s); --rerun would train again.", reused)
    if waiting:
        with Staging(folder / "unfinished", waiting, resume=not execution.rerun) as staging:
            batch = _Batch(list(waiting.values()), folder, staging)
            with closing(batch.run(execution, Costs([*shipped_records(), *earlier]))) as ended:
                for record in ended:
                    records[record.key] = record
                    on_record(record)
    return [records[job.key] for job in jobs]


class _Batch:
    """The jobs that need training, and the folds that each has finished."""

    def __init__(self, jobs: list[Job], folder: Path, staging: Staging) -> None:
        self._folder, self._staging = folder, staging
        self._results = {job: staging.results(job.key) for job in jobs}
        if resumed := sum(map(len, self._results.values())):
            logger.info("Resuming with %d finished fold(s).", resumed)

    def run(self, execution: Execution, costs: Costs) -> Generator[Record, None, None]:
        """Yield each job's record as it ends."""
        needs = {}
        for job in list(self._results):
            try:
                needs[job] = memory.needed(job.model, job.setting.split.folds[0])
            except Exception as error:
                yield self._fail(job, Failure.of(error), "Estimating memory: ")
        if not (left := {job: len(self._folds_left(job)) for job in needs}):
            return
        with (
            closing(execution.pool([needs[j] for j in left for _ in range(left[j] or 1)])) as pool,
            Reporter(dict(left), costs, pool.slots) as reporter,
        ):
            for job, count in left.items():
                refusal = pool.refusal(needs[job]) if count else None
                if refusal or not count:
                    yield self._fail(job, refusal) if refusal else self._finish(job)
                    reporter.job_done(job)
            tasks = self._tasks(execution.device)
            for (job, fold), outcome in pool.completed(tasks, lambda of: of[0] in self._results):
                if isinstance(outcome, Failure):
                    yield self._fail(job, outcome, f"Fold {fold.number + 1}: ")
                else:
                    result, scores = outcome
                    self._staging.add(job.key, result, scores)
                    self._results[job].append(result)
                    reporter.fold_done(job, result.cost.seconds)
                    if len(self._results[job]) < len(job.setting.split.folds):
                        continue
                    yield self._finish(job)
                reporter.job_done(job)

    def _folds_left(self, job: Job) -> list[Fold]:
        done = {(each.cost.repeat, each.cost.number) for each in self._results[job]}
        return [fold for fold in job.setting.split.folds if (fold.repeat, fold.number) not in done]

    def _tasks(self, device: str) -> Iterator[tuple[tuple[Job, Fold], Task]]:
        # Controls go first: they are quick, and even an interrupted board should have them.
        for job in sorted(self._results, key=lambda job: not job.model.control):
            for fold in self._folds_left(job):
                if job in self._results:
                    yield (job, fold), job.task(fold, device)

    def _finish(self, job: Job) -> Record:
        record = job.record("finished", **summarise(self._results.pop(job), job.setting))
        write_record(record, self._folder)
        self._staging.release(job.key, self._folder / record.id)
        return record

    def _fail(self, job: Job, failure: Failure, where: str = "") -> Record:
        del self._results[job]
        record = job.record("failed", error=where + failure.cause, traceback=failure.traceback)
        path = write_record(record, self._folder)
        more = f" The traceback is in {path}." if failure.traceback else ""
        logger.warning("%s failed. %s.%s", job, str(record.error).rstrip("."), more)
        return record
