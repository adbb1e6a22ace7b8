"""Finished work that can be used again: whole runs, and the folds of interrupted ones.

Work is found by its job's key. A user's model can depend on anything, such as a file or an
environment variable, so its work is used only if a refit of one fold gives the same scores.
"""

import json
import shutil
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from cdabench.files import write_whole
from cdabench.records.record_files import read_records
from cdabench.records.schema import Record
from cdabench.runs.execution import Execution
from cdabench.runs.job import Job
from cdabench.runs.observation import Observed
from cdabench.runs.task import FoldResult

FINGERPRINTS = "fingerprints.json"
_RESULT = TypeAdapter(FoldResult)


@dataclass(frozen=True)
class Fingerprints:
    """What a refit is compared with. It is kept for every run, even one that stores no scores.

    Attributes:
        scores: a hash of the scores of each finished fold, by the fold's name.
        self_contained: whether no fit was seen to use a file, a program or a session's value.
    """

    scores: dict[str, str]
    self_contained: bool

    @classmethod
    def of(cls, results: Sequence[FoldResult]) -> Self:
        """Summarise the finished folds of a run."""
        used = Observed.merge([result.observed for result in results])
        scores = {result.name: result.scores_hash for result in results}
        return cls(scores, not (used.files or used.ran_program or used.session))

    def need_refit(self, job: Job, execution: Execution) -> bool:
        """Whether this work must be checked by a refit before it is used for ``job``."""
        if execution.reuse:
            return False
        # On a cluster, the key cannot tell which device `auto` will find.
        return not (job.is_shipped and self.self_contained and execution.device != "auto")

    def agree_with(self, refit: FoldResult) -> bool:
        """Whether a refit gave exactly the scores that its fold had before."""
        return self.scores.get(refit.name) == refit.scores_hash


class FinishedRun(NamedTuple):
    """An earlier run that may be reused."""

    record: Record
    fingerprints: Fingerprints


class History:
    """The records of a folder. Of several with one key, only the newest counts, as on a board."""

    def __init__(self, folder: Path) -> None:
        self.records = read_records(folder)
        self._folder = folder
        self._newest = {(record.key, record.status): record for record in self.records}

    def finished(self, key: str) -> FinishedRun | None:
        """Return the finished run with this key, if it was made in this workspace."""
        if record := self._newest.get((key, "finished")):
            with suppress(OSError, ValueError):
                stored = (self._folder / record.id / FINGERPRINTS).read_bytes()
                return FinishedRun(record, TypeAdapter(Fingerprints).validate_json(stored))
        return None

    def skipped(self, key: str, reason: str) -> Record | None:
        """Return the record of a run that was skipped for this reason."""
        record = self._newest.get((key, "skipped"))
        return record if record and record.error == reason else None


class Checkpoints:
    """The finished folds of one command, which runs the jobs with the given keys.

    Each command has a folder of its own, and holds a lock on it while it lives. A later command
    takes over the folds that it needs from folders whose lock is free.
    """

    def __init__(self, root: Path, keys: Collection[str], *, resume: bool = True) -> None:
        self._root = root
        self._keys = set(keys)
        self._resume = resume
        self._own = root / uuid.uuid4().hex
        self._lock = _lock(self._own)

    def __enter__(self) -> Self:
        self._root.mkdir(parents=True, exist_ok=True)
        self._lock.acquire()
        self._own.mkdir()
        for other in self._root.glob("*/"):
            if other != self._own:
                with suppress(Timeout, FileNotFoundError), _lock(other).acquire(blocking=False):
                    self._take_over(other)
                _remove_lock_if_gone(other)
        return self

    def __exit__(self, *_error: object) -> None:
        with suppress(OSError):
            self._own.rmdir()
        self._lock.release()
        _remove_lock_if_gone(self._own)

    def _take_over(self, other: Path) -> None:
        for run in other.iterdir():
            if run.name not in self._keys:
                continue
            # The folds of two commands are never mixed, since one refit cannot check both.
            if self._resume and not (self._own / run.name).exists():
                run.rename(self._own / run.name)
            else:
                shutil.rmtree(run)
        with suppress(OSError):
            other.rmdir()

    def results(self, key: str) -> list[FoldResult]:
        """Return a run's finished folds. A damaged one is left out, and so is fitted again."""
        found = []
        for path in (self._own / key).glob("repeat-*.json"):
            with suppress(ValueError):
                found.append(_RESULT.validate_python(json.loads(path.read_bytes())))
        return found

    def add(self, key: str, result: FoldResult, scores: bytes | None) -> None:
        """Keep a fold. The result is written last, so a fold with a result also has its scores."""
        folder = self._own / key
        if scores is not None:
            write_whole(folder / f"{result.name}.npz", scores)
        content = json.dumps(_RESULT.dump_python(result))
        write_whole(folder / f"{result.name}.json", content.encode())

    def discard(self, key: str) -> None:
        """Delete a run's folds."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self._own / key)

    def release(self, key: str, results: Sequence[FoldResult], destination: Path) -> None:
        """Move a finished run's scores to ``destination``, and add their fingerprints."""
        (self._own / key).rename(destination)
        for path in destination.glob("*.json"):
            path.unlink()
        content = json.dumps(asdict(Fingerprints.of(results)))
        write_whole(destination / FINGERPRINTS, content.encode())


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _remove_lock_if_gone(folder: Path) -> None:
    if not folder.exists():
        with suppress(OSError):
            folder.with_suffix(".lock").unlink()
