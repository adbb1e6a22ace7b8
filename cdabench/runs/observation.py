"""What a fit used besides its view, and what it logged to MLflow by itself.

The search for data files is a best effort: compiled code can open a file unseen. It only leads to
a warning. Whether a user's run is reused is decided by a refit.
"""

import os
import sys
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any, Self

from cdabench.models.contract import Model
from cdabench.runs.sources import is_library

_STARTS_PROGRAM = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/share/")
_CODE = (".py", ".pyc", ".pyd", ".so", ".dll", ".r", ".m", ".jl", ".sh", ".jar", ".exe", ".lock")
_INSPECTS_SYSTEM = ("importlib.metadata", "platform", "ctypes.util")


@dataclass(frozen=True)
class Observed:
    """What one or more fits used.

    Attributes:
        libraries: the version of each library that was loaded.
        files: the names of the data files that the model opened.
        ran_program: whether it started another program, which may have opened any file.
        session: the digest of each value that came from the session and not from the source code.
    """

    libraries: dict[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    ran_program: bool = False
    session: dict[str, str] = field(default_factory=dict)

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        """Join what several fits used. A library that had several versions gets them all."""
        versions: dict[str, list[str]] = {}
        for name, version in sorted({item for part in parts for item in part.libraries.items()}):
            versions.setdefault(name, []).append(version)
        return cls(
            libraries={name: " and ".join(found) for name, found in versions.items()},
            files=tuple(sorted({name for part in parts for name in part.files})),
            ran_program=any(part.ran_program for part in parts),
            session={name: value for part in parts for name, value in part.session.items()},
        )


class Watcher:
    """Notes the files that this process opens and the programs that it starts, until it ends.

    ``sources`` are the files of the model's own modules. Files in ``scratch`` do not count.
    """

    def __init__(self, sources: Iterable[str], scratch: str) -> None:
        self._sources = set(sources)
        self._packages = [Path(x).parent for x in self._sources if x.endswith("__init__.py")]
        self._scratch = scratch
        self._ran_program = False
        self._modified: dict[str, int | None] = {}
        sys.addaudithook(self._on_event)

    def note_named_files(self, model: Model) -> None:
        """Note the files that the model's parameters and methods name, for compiled readers."""
        values = list(vars(model).values())
        for base in type(model).__mro__:
            for member in vars(base).values():
                if isinstance(member, FunctionType) and issubclass(base, Model):
                    values += member.__code__.co_consts
                    values += map(member.__globals__.get, member.__code__.co_names)
        for value in values:
            if isinstance(value, str | Path) and Path(value).suffix:
                self._note(value, is_output=False)

    def observed(self, session: dict[str, str]) -> Observed:
        """Return what was used so far. A file that was changed meanwhile is an output."""
        read = [
            path
            for path, modified in self._modified.items()
            if modified is not None and modified == _modified(path)
        ]
        return Observed(_loaded_libraries(), data_files(read), self._ran_program, session)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS_PROGRAM and not self._is_library_loading():
            self._ran_program = True
        elif event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
            self._note(arguments[0], is_output=event == "open" and arguments[2] & os.O_WRONLY)

    def _note(self, name: Any, *, is_output: bool) -> None:
        path = Path(os.fsdecode(name)).absolute()
        if str(path).startswith((self._scratch, *_SYSTEM)) or path.suffix.casefold() in _CODE:
            return
        if is_library(str(path)) and not any(map(path.is_relative_to, self._packages)):
            return
        if not self._is_library_loading():
            self._modified.setdefault(str(path), None if is_output else _modified(str(path)))

    def _is_library_loading(self) -> bool:
        """Libraries read their settings and ask about the system. That is not the model's doing."""
        for frame, _ in traceback.walk_stack(None):
            file = frame.f_code.co_filename
            if frame.f_globals.get("__name__") in _INSPECTS_SYSTEM:
                return True
            if (
                frame.f_code.co_name == "<module>"
                and file not in self._sources
                and is_library(file)
            ):
                return True
        return False


def data_files(paths: Iterable[str]) -> tuple[str, ...]:
    """Return the names of those files that are not code."""
    files = (Path(path) for path in paths)
    data = (x for x in files if x.suffix.casefold() not in _CODE and x.parent.name != "bin")
    return tuple(sorted({file.name for file in data}))


def _modified(path: str) -> int | None:
    """Return the time of a file's last change, or ``None`` if there is no such file."""
    try:
        return Path(path).stat().st_mtime_ns if Path(path).is_file() else None
    except OSError, ValueError:
        return None


def _loaded_libraries() -> dict[str, str]:
    versions = {}
    for name, module in list(sys.modules.items()):
        if "." not in name and not name.startswith("_") and name not in sys.stdlib_module_names:
            version = getattr(module, "__dict__", {}).get("__version__")
            if isinstance(version, str):
                versions[name] = str(version)
    return versions


def divert_mlflow(scratch: str) -> None:
    """Send the MLflow calls of this process and its children to a store in ``scratch``."""
    os.environ.update(
        MLFLOW_TRACKING_URI=_store_address(scratch),
        MLFLOW_DISABLE_TELEMETRY="true",
        MLFLOW_LOGGING_LEVEL="ERROR",
    )
    for name in ("MLFLOW_RUN_ID", "MLFLOW_EXPERIMENT_ID"):  # They belong to another store.
        os.environ.pop(name, None)


def diverted_metrics(scratch: str) -> list[tuple[int, str, float]]:
    """Return the step, name and value of each metric in the store of :func:`divert_mlflow`."""
    if not Path(scratch, "mlflow.db").is_file():
        return []
    from mlflow import MlflowClient

    client = MlflowClient(_store_address(scratch))
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    points = [
        point
        for run in client.search_runs(experiments)
        for name in run.data.metrics
        for point in client.get_metric_history(run.info.run_id, name)
    ]
    points.sort(key=lambda point: (point.step, point.timestamp))
    return [(point.step, point.key, point.value) for point in points]


def _store_address(scratch: str) -> str:
    return f"sqlite:///{Path(scratch, 'mlflow.db').as_posix()}"
