"""Running one fit in a process of its own, which ends together with its children.

A new process holds nothing of an earlier fit, so a model cannot carry links from fold to fold.
On Linux it is forked, in milliseconds, from a worker that has never run a model.
"""

import ctypes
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
from pathlib import Path
from traceback import format_exception
from typing import Any, NamedTuple, Self

import psutil

from cdabench.errors import CdabenchError, ModelError
from cdabench.models.contract import Model
from cdabench.runs.model_bundle import ModelBundle
from cdabench.runs.observation import Observed, Watcher, divert_mlflow, diverted_metrics

MAX_MESSAGE = 4_000
MAX_TRACEBACK = 40_000
_PR_SET_CHILD_SUBREAPER = 36
_SAFE_TO_FORK = frozenset(
    {"cdabench", "dgl", "numpy", "pandas", "pydantic", "scipy", "sklearn", "torch"}
    | sys.stdlib_module_names - {"antigravity", "this", "tkinter"}
)
"""The libraries that a worker may import once for all its fits."""
_preloaded: set[str] = set()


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
        """Describe an exception. A very long message loses its middle."""
        if isinstance(error, cls):
            return error
        deliberate = isinstance(error, CdabenchError)
        cause = _shortened(str(error), MAX_MESSAGE)
        if not deliberate:
            cause = f"{type(error).__name__}: {cause}"
        lines = (_shortened(line, MAX_MESSAGE) for line in format_exception(error))
        return cls(cause, _shortened("".join(lines), MAX_TRACEBACK), deliberate)

    @classmethod
    def of_exit(cls, code: int) -> Self:
        """Describe the end of a process that left no result."""
        if code >= 0:
            return cls(f"The worker process exited with code {code}.")
        name = signal.Signals(-code).name
        hint = ", most likely because it ran out of memory" if name == "SIGKILL" else ""
        return cls(f"The worker process was killed by {name}{hint}.")


def _shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    left_out = len(text) - limit
    return f"{text[: limit // 2]} [{left_out:,} characters left out] {text[-limit // 2 :]}"


@dataclass(frozen=True)
class Fitted[T]:
    """What a call returned, what it used, what it cost, and the metrics that it sent to MLflow."""

    value: T
    observed: Observed
    seconds: float
    cpu_seconds: float
    peak_mb: int
    mlflow_metrics: list[tuple[int, str, float]]


class _Report(NamedTuple):
    """What the process of a fit sends to its worker."""

    outcome: Fitted[Any] | FitError
    imported: list[str]
    has_children: bool


def run_isolated[T](
    bundle: ModelBundle, call: Callable[[Model], T], timeout: float | None = None, spent: float = 0
) -> Fitted[T]:
    """Call a function on the bundle's model in a new process, or raise ``FitError``.

    ``spent`` is the part of ``timeout`` that earlier fits of the same fold have used.
    """
    _preload(name for source in bundle.sources.values() for name in source.top_imports)
    receiver, sender = multiprocessing.Pipe(duplex=False)
    report = None
    # A fit that is killed cannot remove its own temporary files.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, receiver:
        process: Any = multiprocessing.Process(target=_fit, args=(bundle, call, scratch, sender))
        process.start()
        sender.close()
        try:
            report = _wait(process, receiver, timeout, spent)
        finally:
            kill_tree(process.pid, search=report is None or report.has_children)
            process.join()
    if report is None:
        raise FitError.of_exit(process.exitcode)
    _preload(report.imported)
    outcome: Fitted[T] | FitError = report.outcome
    if isinstance(outcome, FitError):
        raise outcome
    return outcome


def _wait(process: Any, receiver: Connection, timeout: float | None, spent: float) -> Any:
    """Return the process's report, or ``None`` if it died without one."""
    deadline = time.monotonic() + (timeout or math.inf) - spent
    try:
        # The fit's own children may hold the pipe open after it has died.
        while not receiver.poll(0.05) and process.is_alive():
            if time.monotonic() > deadline:
                raise FitError(f"Stopped after the timeout of {timeout:g} s.")
        return receiver.recv() if receiver.poll() else None
    except EOFError, OSError:  # Windows reports a closed pipe as BrokenPipeError.
        process.join(5)
        return None


def kill_tree(pid: int, *, search: bool = True) -> None:
    """Kill a process and its group. ``search`` also finds descendants that have left the group."""
    descendants = []
    if search:
        with suppress(psutil.NoSuchProcess):
            descendants = [child.pid for child in psutil.Process(pid).children(recursive=True)]
    for target in [*descendants, pid]:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(target, signal.SIGKILL)
        with suppress(psutil.Error):
            psutil.Process(target).kill()


def _preload(modules: Iterable[str]) -> None:
    """Import libraries in the worker, so that the fits that it forks need not."""
    if multiprocessing.get_start_method() != "fork":
        return
    for name in modules:
        if name not in _preloaded and name.partition(".")[0] in _SAFE_TO_FORK:
            _preloaded.add(name)
            with suppress(Exception):
                import_module(name)


def _fit(bundle: ModelBundle, call: Callable[[Model], Any], scratch: str, pipe: Connection) -> None:
    tempfile.tempdir = scratch
    sys.breakpointhook = _no_breakpoint
    if sys.platform != "win32":
        os.setsid()
    if sys.platform == "linux":
        # A descendant whose parent has ended becomes our child, so kill_tree finds it.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before = set(sys.modules)
    outcome: Fitted[Any] | FitError
    try:
        outcome = _measured(bundle, call, scratch)
    except BaseException as error:
        outcome = FitError.of(error)
    sys.stdout.flush()
    imported = [name for name in sys.modules if name not in before]
    pipe.send(_Report(outcome, imported, _may_have_children()))
    time.sleep(60)  # The worker must find this process's children before it ends.


def _measured[T](bundle: ModelBundle, call: Callable[[Model], T], scratch: str) -> Fitted[T]:
    divert_mlflow(scratch)
    watcher = Watcher((source.file for source in bundle.sources.values()), scratch)
    model, session = bundle.open(Path(scratch, "modules"))
    watcher.note_named_files(model)
    start = time.perf_counter()
    cpu_start = _cpu_seconds()
    value = call(model)
    return Fitted(
        value,
        seconds=time.perf_counter() - start,
        cpu_seconds=_cpu_seconds() - cpu_start,
        peak_mb=round(_peak_bytes() / 1e6),
        observed=watcher.observed(session),
        mlflow_metrics=diverted_metrics(scratch),
    )


def _may_have_children() -> bool:
    """Ask the system, which is far quicker than a search of all processes."""
    if sys.platform != "win32":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return False
    return True


def _no_breakpoint(*_arguments: object, **_keywords: object) -> None:
    raise ModelError("A worker cannot stop at breakpoint(). Use `cdabench check MODEL --debug`.")


def _cpu_seconds() -> float:
    """Return the CPU time of this process, and of the programs that it has waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(who).ru_maxrss for who in processes)
    return peak if sys.platform == "darwin" else peak * 1024
