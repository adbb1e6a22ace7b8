"""Stored score matrices. Equal rows, which most models give most circRNAs, are kept once."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cdabench.arrays import Floats, distinct_rows
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.records.store import records_folder

_KEPT = "kept "


def fold_name(repeat: int, number: int) -> str:
    """Name a fold's files, counting from 1."""
    return f"repeat-{repeat + 1}-fold-{number + 1}"


def pack_scores(scores: Floats, kept: Mapping[str, NDArray[Any]] | None = None) -> bytes:
    """Return the contents of an ``.npz`` file in which ``rows[index]`` is ``scores``."""
    distinct, index = distinct_rows(scores)
    arrays: dict[str, Any] = {_KEPT + name: array for name, array in (kept or {}).items()}
    out = io.BytesIO()
    np.savez(out, rows=scores[distinct], index=index, **arrays)
    return out.getvalue()


def load_scores(
    record_id: str, number: int = 0, *, repeat: int = 0, workspace: PathLike | None = None
) -> Floats:
    """Return the scores of one fold of a run, in the dataset's row and column order."""
    with np.load(_stored(record_id, number, repeat, workspace)) as stored:
        scores: Floats = stored["rows"][stored["index"]]
    return scores


def load_kept(
    record_id: str, number: int = 0, *, repeat: int = 0, workspace: PathLike | None = None
) -> dict[str, NDArray[Any]]:
    """Return the arrays that one fold's fit gave to ``view.keep``, in the dataset's order."""
    with np.load(_stored(record_id, number, repeat, workspace)) as stored:
        return {key.removeprefix(_KEPT): stored[key] for key in stored if key.startswith(_KEPT)}


def has_scores(record_id: str, workspace: PathLike | None) -> bool:
    """Whether a workspace keeps the scores of a run."""
    return _path(record_id, 0, 0, workspace).is_file()


def _path(record_id: str, number: int, repeat: int, workspace: PathLike | None) -> Path:
    return records_folder(workspace) / record_id / f"{fold_name(repeat, number)}.npz"


def _stored(record_id: str, number: int, repeat: int, workspace: PathLike | None) -> Path:
    path = _path(record_id, number, repeat, workspace)
    if not path.is_file():
        raise InputError(f"There are no scores at {path}. Shared and loocv records have none.")
    return path
