"""What a fit used besides its parcel: files, folders, environment variables and libraries.

A usage maps each, as ``kind name``, to its state when it was first met. Work is reused only while
all are in that state. What cannot be followed, such as another program, never is.
"""

import os
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, TypeAlias

from cdabench.arrays import fingerprint
from cdabench.files import checksum
from cdabench.workers.libraries import library_of, version_of

Usage: TypeAlias = dict[str, str]
UNSTEADY = "changed during the run"
PROGRAM = "other another program"

_EVENTS = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"), PROGRAM),
    **dict.fromkeys(("socket.connect", "socket.sendto"), "other a connection"),
}
_SYSTEM = ("/dev/", "/proc/", "/sys/")
_CODE = (".py", ".pyc", ".pyd", ".so", ".dll", ".r", ".m", ".jl", ".sh", ".jar", ".exe", ".lock")
_PLUMBING = ("linecache", "inspect", "importlib.metadata", "platform", "ctypes.util")


def state_of(key: str) -> str:
    """Look at a file, folder, variable or library now. One that is absent gives an empty text."""
    kind, _, name = key.partition(" ")
    if kind == "library":
        return version_of(name)
    if kind == "variable":
        return fingerprint(os.environ[name]) if name in os.environ else ""
    with suppress(OSError, ValueError):
        if kind == "folder":
            return fingerprint(sorted(each.name for each in Path(name).iterdir()))
        return checksum(Path(name)) if Path(name).is_file() else ""
    return ""


def outdated(usage: Mapping[str, str], look: Callable[[str], str] = state_of) -> str | None:
    """Say why work with this usage cannot be reused, if it cannot."""
    for key, state in usage.items():
        kind, _, name = key.partition(" ")
        if kind == "other":
            return f"it used {name}, which cannot be followed"
        if kind != "session" and look(key) != state:
            return f"the {kind} {name} has changed"
    return None


def data_files(paths: Iterable[str]) -> tuple[str, ...]:
    """Name the files that are neither code nor the system's own."""
    own = (Path(each) for each in paths if not each.startswith(("/etc/", "/usr/share/")))
    data = (x for x in own if x.suffix.casefold() not in _CODE and x.parent.name != "bin")
    return tuple(sorted({each.name for each in data}))


def merged(usages: Iterable[Mapping[str, str]]) -> Usage:
    """Join the usages of several fits."""
    whole: Usage = {}
    for key, state in (item for usage in usages for item in usage.items()):
        whole[key] = state if whole.get(key, state) == state else UNSTEADY
    return whole


class Watcher:
    """Notes in ``usage`` what this process uses, from now until it ends.

    Python announces the files that it opens. Libraries that open one from C, as for HDF5, first
    pass its name to ``os.fspath`` or ``os.stat``, which :func:`announce_paths` makes known.
    """

    def __init__(self, ignored: Iterable[str]) -> None:
        self.usage: Usage = {}
        self._ignored, self._read, self._busy = set(ignored), set[str](), False
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith(("open", "os.", "cdabench.", "s", "tempfile.")) and not self._busy:
            self._busy = True
            try:
                self._sort(event, arguments[0] if arguments else None, arguments)
            finally:
                self._busy = False

    def _sort(self, event: str, name: Any, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            self._note(_EVENTS[event])
        elif not isinstance(name, str | bytes | os.PathLike):
            return
        elif event == "cdabench.variable":
            caller = next(f for f in _callers() if f[0] not in ("os", "collections.abc"))
            if not caller[1].startswith("<frozen") and not library_of(caller[1]):
                self._note(f"variable {os.fsdecode(name)}")
        elif event.startswith("tempfile.") or (event == "open" and arguments[2] & os.O_WRONLY):
            # What the fit writes is its output, unless it has read the file before.
            if (path := os.fsdecode(name)) not in self._read:
                self.usage.pop(f"file {path}", None)
            self._ignored.add(str(Path(path).absolute()))
        elif event in ("os.listdir", "os.scandir"):
            if "importlib" not in _callers()[0][0]:
                self._note_path("folder", os.fsdecode(name))
        elif event in ("open", "sqlite3.connect", "cdabench.stat", "cdabench.fspath"):
            self._note_path("file", os.fsdecode(name), only_named=event == "cdabench.fspath")
            self._read.update([os.fsdecode(name)] * (event == "open"))

    def _note_path(self, kind: str, name: str, *, only_named: bool = False) -> None:
        with suppress(ValueError):
            name = source_from_cache(name) if ".pyc" in name else name
        path = Path(name).absolute()
        if f"{kind} {name}" in self.usage or str(path).startswith(_SYSTEM) or library_of(str(path)):
            return
        if self._ignored.isdisjoint(map(str, (path, *path.parents))):
            with suppress(OSError):
                if not only_named or path.is_file():
                    self._note(f"{kind} {name}")

    def _note(self, key: str) -> None:
        # What a library does while it is imported belongs to its version.
        for module, file, function in _callers():
            if module.startswith(_PLUMBING) or (function == "<module>" and _is_third_party(file)):
                return
        if key not in self.usage:
            self.usage[key] = state_of(key)


def _is_third_party(file: str) -> bool:
    return library_of(file) not in (None, "cdabench")


def _callers() -> list[tuple[str, str, str]]:
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    found = (
        (f.f_globals.get("__name__", ""), f.f_code.co_filename, f.f_code.co_name) for f in frames
    )
    return [each for each in found if each[0] != __name__]


def announce_paths() -> None:
    """Raise audit events where Python has none. Libraries must be imported after this."""

    def announce(owner: object, name: str, event: str, place: int = 0) -> None:
        def announced(*arguments: Any, **keywords: Any) -> Any:
            sys.audit(event, *arguments[place : place + 1])
            return original(*arguments, **keywords)

        original = getattr(owner, name)
        setattr(owner, name, announced)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            able.update([announced] * (original in able))

    announce(os, "fspath", "cdabench.fspath")
    announce(os, "stat", "cdabench.stat")
    announce(type(os.environ), "__getitem__", "cdabench.variable", 1)
