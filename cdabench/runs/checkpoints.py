"""Finished folds of unfinished runs, kept so that a command can resume after any interruption.

Each command has a folder of its own, and holds a lock on it while it lives. A later command
takes over the folds that it needs from folders whose lock is free.
"""

import json
import shutil
import uuid
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from cdabench.files import write_whole
from cdabench.records.scores import fold_name
from cdabench.runs.task import FoldResult
from cdabench.workers.usage import outdated

_RESULT = TypeAdapter(FoldResult)


class Checkpoints:
    """The finished folds of one command, which runs the jobs with the given keys."""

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

    def results(self, key: str, look: Callable[[str], str]) -> list[FoldResult]:
        """Return a run's folds. One that is cut short or outdated is simply done again."""
        found = []
        for path in (self._own / key).glob("*.json"):
            with suppress(ValueError):
                found.append(_RESULT.validate_python(json.loads(path.read_bytes())))
        return [each for each in found if not outdated(each.usage, look)]

    def add(self, key: str, result: FoldResult, scores: bytes | None) -> None:
        """Keep a fold. Its result comes last, and so vouches for its scores."""
        stem = self._own / key / fold_name(result.cost.repeat, result.cost.number)
        for suffix, content in (
            (".npz", scores),
            (".json", json.dumps(_RESULT.dump_python(result)).encode()),
        ):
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
