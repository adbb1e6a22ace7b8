"""Finished folds of unfinished runs, kept so that a command can resume after any interruption.

Each command stages in a folder of its own and holds a lock on it while it lives. A later command
takes over the folds that it needs from folders whose lock is free.
"""

import shutil
import uuid
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from cdabench.files import write_whole
from cdabench.runs.scores import fold_name
from cdabench.runs.task import FoldResult

_RESULT = TypeAdapter(FoldResult)


class Staging:
    """The staged folds of one command, which runs the jobs with the given keys."""

    def __init__(self, root: Path, keys: Collection[str], *, resume: bool = True) -> None:
        self._root, self._keys, self._resume = root, set(keys), resume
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
            if run.name in self._keys:
                if self._resume:
                    (self._own / run.name).mkdir(exist_ok=True)
                    for file in [*run.glob("*.npz"), *run.glob("*.json")]:
                        file.replace(self._own / run.name / file.name)
                shutil.rmtree(run)
        with suppress(OSError):
            other.rmdir()

    def results(self, key: str) -> list[FoldResult]:
        """Return a run's staged folds. One that was cut short is simply done again."""
        found = []
        for path in (self._own / key).glob("*.json"):
            with suppress(ValidationError):
                found.append(_RESULT.validate_json(path.read_bytes()))
        return found

    def add(self, key: str, result: FoldResult, scores: bytes | None) -> None:
        """Stage a fold. Its result comes last, and so vouches for its scores."""
        stem = self._own / key / fold_name(result.cost.repeat, result.cost.number)
        for suffix, content in ((".npz", scores), (".json", _RESULT.dump_json(result))):
            if content is not None:
                write_whole(stem.with_suffix(suffix), content)

    def release(self, key: str, destination: Path) -> None:
        """Move a finished run's scores to ``destination``."""
        (self._own / key).rename(destination)
        for path in destination.glob("*.json"):
            path.unlink()


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _remove_lock_if_gone(folder: Path) -> None:
    if not folder.exists():
        with suppress(OSError):
            folder.with_suffix(".lock").unlink()
