"""Dealing reading options to the several files of one command."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cdabench.data.reading.binary import format_of
from cdabench.data.reading.options import COMPANIONS
from cdabench.lookup import resolve_name

_FOR_ALL = ("encoding", "genome")
_FORMATS = {"encoding": ["text"], "sheet": ["workbook"], "variable": ["MATLAB", "NumPy", "HDF5"]}


def companions(given: Mapping[str, Any]) -> dict[str, Path]:
    """Return the files that options name."""
    return {role: Path(given[role]).expanduser() for role in COMPANIONS if given.get(role)}


def dealt(given: Mapping[str, Any], files: Mapping[str, Path]) -> dict[str, dict[str, Any]]:
    """Return the options of each file, by its role. ``dataset`` gets those that suit none.

    ``role.option`` goes to that file. An encoding or a genome goes to every file that can have
    one, and any other option to the first.
    """
    found: dict[str, dict[str, Any]] = {role: {} for role in ("dataset", *files)}
    for key, value in sorted(given.items(), key=lambda item: "." in item[0]):
        role, _, option = key.replace("-", "_").rpartition(".")
        able = [role for role, path in files.items() if _takes(option, role, path)]
        if role:
            able = [resolve_name(role, files, "file to read")]
        for each in (able if option in _FOR_ALL else able[:1]) or [next(iter(files), "dataset")]:
            if key not in COMPANIONS:
                found[each][option] = value
    return found


def _takes(option: str, role: str, path: Path) -> bool:
    return format_of(path) in _FORMATS[option] if option in _FORMATS else role not in COMPANIONS
