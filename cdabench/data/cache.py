"""The cache of downloads and of what is built from them. Deleting it is always safe."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from cdabench.arrays import fingerprint
from cdabench.files import atomic, cache_path

T = TypeVar("T")
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)


def locked(path: Path) -> AbstractContextManager[object]:
    """Keep other processes from making ``path`` at the same time."""
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f"{path.name}.lock"))


def cached(
    name: str,
    key: str,
    build: Callable[[], T],
    write: Callable[[T, Path], object],
    read: Callable[[Path], T],
) -> T:
    """Read an entry, or build it once. It is rebuilt if damaged, or if key or code has changed."""
    path = cache_path() / "built" / f"{name}-{fingerprint(key, _recipe())}"
    with suppress(*_UNREADABLE):
        return read(path)
    with locked(path):
        with suppress(*_UNREADABLE):
            return read(path)
        value = build()
        with atomic(path) as partial:
            write(value, partial)
    return value


@cache
def _recipe() -> str:
    """A hash of the cleaning code and the tables that it follows."""
    tables = Path(str(files("cdabench_datasets"))).glob("tables/*")
    paths = [*sorted(Path(__file__).parent.rglob("*.py")), *sorted(tables)]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()
