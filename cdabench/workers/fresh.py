"""One fit in a process of its own, which ends with all that it started.

The process is forked from a worker that has imported the common libraries and has never run a
model, so it starts in milliseconds and holds nothing of an earlier fit. Windows cannot fork, and
starts Python anew.
"""

import math
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from traceback import format_exception
from typing import Any, Generic, Self, TypeVar

import psutil

from cdabench.errors import CdabenchError, ModelError
from cdabench.models.contract import Model
from cdabench.workers.libraries import FORKABLE, loaded_libraries, version_of
from cdabench.workers.own_mlflow import divert_mlflow, diverted_metrics
from cdabench.workers.parcel import Parcel
from cdabench.workers.usage import PROGRAM, Usage, Watcher, announce_paths

T = TypeVar("T")
_FORKS = hasattr(os, "fork")
_tried: set[str] = set()


@dataclass
class FitError(Exception):
    """Why a task gave no result. ``deliberate`` marks the errors that cdabench raises itself."""

    cause: str
    traceback: str | None = None
    deliberate: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.traceback, self.deliberate)

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """Describe an exception."""
        if isinstance(error, cls):
            return error
        ours = isinstance(error, CdabenchError)
        kind = "" if ours else f"{type(error).__name__}: "
        return cls(f"{kind}{error}", "".join(format_exception(error)), ours)

    @classmethod
    def of_exit(cls, code: int) -> Self:
        """Describe the end of a process that left no result."""
        if code >= 0:
            return cls(f"The worker process exited with code {code}.")
        name = signal.Signals(-code).name
        hint = ", most likely because it ran out of memory" if name == "SIGKILL" else ""
        return cls(f"The worker process was killed by {name}{hint}.")


@dataclass(frozen=True)
class Fitted(Generic[T]):
    """What a call returned, what it used, what it cost, and the metrics that it sent to MLflow."""

    value: T
    usage: Usage
    seconds: float
    cpu_seconds: float
    peak_mb: int
    sent: list[tuple[int, str, float]]


def run_fresh(
    parcel: Parcel, call: Callable[[Model], T], timeout: float | None = None, spent: float = 0
) -> Fitted[T]:
    """Call a function on the parcel's model in a new process, or raise ``FitError``."""
    # A fit that is killed cannot remove its own temporary files.
    with tempfile.TemporaryDirectory(prefix="fit-", ignore_cleanup_errors=True) as scratch:
        return _run(parcel, call, scratch, timeout, spent)


def _run(
    parcel: Parcel, call: Callable[[Model], T], scratch: str, timeout: float | None, spent: float
) -> Fitted[T]:
    _preload(k for source in parcel.sources.values() for k, top in source.imports.items() if top)
    context: Any = multiprocessing.get_context("fork" if _FORKS else "spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_fit, args=(parcel, call, scratch, sender))
    process.start()
    sender.close()
    deadline, outcome, modules = time.monotonic() + (timeout or math.inf) - spent, None, ()
    try:
        # The fit's own children may hold the pipe open after it has died.
        while not receiver.poll(0.05) and process.is_alive():
            if time.monotonic() > deadline:
                raise FitError(f"Stopped after the timeout of {timeout:g} s.")
        with suppress(EOFError):
            outcome, modules = receiver.recv() if receiver.poll() else (None, ())
    finally:
        simple = isinstance(outcome, Fitted) and PROGRAM not in outcome.usage
        kill_tree(process.pid, search=not simple)
        process.join()
        receiver.close()
    _preload(modules)
    if isinstance(outcome, Fitted):
        return outcome
    raise outcome or FitError.of_exit(process.exitcode)


def kill_tree(pid: int, *, search: bool = True) -> None:
    """Kill a process and its group. ``search`` also finds descendants that have left the group."""
    found = []
    with suppress(psutil.NoSuchProcess):
        found = (
            [each.pid for each in psutil.Process(pid).children(recursive=True)] if search else []
        )
    for each in [*found, pid]:
        for kill in (getattr(os, "killpg", os.kill), os.kill):
            with suppress(OSError):
                kill(each, 9)


def _preload(modules: Iterable[str]) -> None:
    """Import libraries here, so that later fits need not."""
    for name in modules:
        if _FORKS and name not in _tried and name.partition(".")[0] in FORKABLE:
            _tried.add(name)
            with suppress(Exception):
                import_module(name)
    loaded_libraries()  # Warms its cache, which a fit inherits.


def _fit(parcel: Parcel, call: Callable[[Model], Any], scratch: str, sender: Connection) -> None:
    tempfile.tempdir, sys.breakpointhook = scratch, _no_breakpoint
    os.setsid() if _FORKS else announce_paths()
    before = set(sys.modules)
    outcome: Fitted[Any] | FitError
    try:
        watcher = Watcher([scratch, *filter(None, (x.file for x in parcel.sources.values()))])
        divert_mlflow(scratch)
        model, changed = parcel.open()
        start, cpu_start = time.perf_counter(), _cpu_seconds()
        value = call(model)
        seconds, cpu_seconds = time.perf_counter() - start, _cpu_seconds() - cpu_start
        usage = watcher.usage | {f"session {name}": each for name, each in changed.items()}
        usage |= {f"library {name}": version_of(name) for name in loaded_libraries()}
        peak = round(_peak_bytes() / 1e6)
        outcome = Fitted(value, usage, seconds, cpu_seconds, peak, diverted_metrics(scratch))
    except BaseException as error:
        outcome = FitError.of(error)
    sys.stdout.flush()
    sender.send((outcome, [name for name in sys.modules if name not in before]))
    time.sleep(60)  # The worker must find this process's children before it ends.


def _no_breakpoint(*_arguments: object, **_keywords: object) -> None:
    raise ModelError("A worker cannot stop at breakpoint(). Use `cdabench check MODEL --debug`.")


def _cpu_seconds() -> float:
    """Of this process, and of the programs that it has waited for."""
    return time.process_time() + sum(os.times()[2:4])


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(each).ru_maxrss for each in processes)
    return peak * (1 if sys.platform == "darwin" else 1024)
