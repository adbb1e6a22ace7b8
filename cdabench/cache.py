"""Values that are slow to build, kept in the cache folder. Deleting it is always safe."""

import io
import pickle
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from cdabench.arrays import fingerprint
from cdabench.files import atomic, cache_path, locked


class _DataOnly(pickle.Unpickler):
    """A cache may be shared, so an entry can hold our data classes and arrays, but no code."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("numpy") and name in ("_reconstruct", "ndarray", "dtype", "scalar"):
            return super().find_class(module, name)
        if module.startswith("cdabench.") and is_dataclass(super().find_class(module, name)):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"{module}.{name} is not data")


def cached[T](name: str, key: str, build: Callable[[], T]) -> T:
    """Read an entry, or build it once. It is rebuilt if ``key`` changes, or if it is damaged."""
    path = cache_path() / "built" / f"{name}-{fingerprint(key)}"
    with suppress(Exception):
        return _read(path)  # type: ignore[no-any-return]
    with locked(path):
        with suppress(Exception):
            return _read(path)  # type: ignore[no-any-return]
        value = build()
        with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr("value", pickle.dumps(value, protocol=4))
    return value


def _read(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:  # Which checks the entry's CRC.
        return _DataOnly(io.BytesIO(archive.read("value"))).load()
