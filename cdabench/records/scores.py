"""Stored score matrices. Equal rows, which most models give most circRNAs, are kept once."""

import io
from pathlib import Path

import numpy as np

from cdabench.arrays import Floats, distinct_rows
from cdabench.errors import InputError
from cdabench.files import PathLike
from cdabench.records.store import records_folder


def fold_name(repeat: int, number: int) -> str:
    """Name a fold's files, counting from 1."""
    return f"repeat-{repeat + 1}-fold-{number + 1}"


def pack_scores(scores: Floats) -> bytes:
    """Return the contents of an ``.npz`` file in which ``rows[index]`` is ``scores``."""
    distinct, index = distinct_rows(scores)
    out = io.BytesIO()
    np.savez(out, rows=scores[distinct], index=index)
    return out.getvalue()


def load_scores(
    record_id: str, number: int = 0, *, repeat: int = 0, workspace: PathLike | None = None
) -> Floats:
    """Return the scores of one fold of a run, in the dataset's row and column order."""
    path: Path = records_folder(workspace) / record_id / f"{fold_name(repeat, number)}.npz"
    if not path.is_file():
        raise InputError(f"There are no scores at {path}. Shared and loocv records have none.")
    with np.load(path) as stored:
        scores: Floats = stored["rows"][stored["index"]]
    return scores
