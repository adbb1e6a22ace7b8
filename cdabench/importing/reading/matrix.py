"""A 0/1 matrix of links."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cdabench.arrays import Pairs
from cdabench.errors import DataError
from cdabench.importing.limits import check_limit
from cdabench.importing.reading.binary import is_numeric
from cdabench.importing.reading.block import Block
from cdabench.importing.reading.cells import clean, names_rna
from cdabench.importing.reading.sheet import Sheet


@dataclass(frozen=True)
class Matrix:
    """Links by their position in the file, and the names if it has any.

    The rows ``skipped`` are not to be used, and ``dropped`` counts them by reason.
    """

    shape: tuple[int, int]
    links: Pairs
    circrnas: list[str] | None
    diseases: list[str] | None
    took: str = ""
    skipped: Collection[int] = ()
    dropped: Mapping[str, int] = field(default_factory=dict)


def read_matrix(block: Block, other_sheets: list[Sheet], transpose: bool) -> Matrix:
    """Check the values, and turn the matrix if its names show that RNAs are the columns."""
    values, rows, columns = block.values, block.row_names, block.column_names
    wrong = (values != 0) & (values != 1)
    if not (values == 0).any():
        wrong &= ~np.isnan(values)
    if wrong.any():
        raise DataError(
            f"{block.place(*np.argwhere(wrong)[0].tolist())}, but a matrix of links holds only 0 "
            "and 1. If this is a list of pairs, give --circrna-column and --disease-column."
        )
    if turned := transpose or _rna_share(columns) > 0.5 > _rna_share(rows):
        values, rows, columns = values.T, columns, rows
    rows = rows or _listed(other_sheets, "circ") or _listed(other_sheets, "rna")
    columns = columns or _listed(other_sheets, "disease")
    for what, names, count in zip(("RNA", "disease"), (rows, columns), values.shape, strict=True):
        if names is not None and (len(names) != count or not all(names)):
            raise DataError(
                f"{block.grid.name} has {count} {what}s but {sum(map(bool, names))} {what} names. "
                "If its rows are diseases, give --transpose."
            )
    if not (values == 1).any():
        raise DataError(f"{block.grid.name} has no links: every value is 0.")
    took = "a matrix, turned" if turned else "a matrix"
    if block.grid.sheet:
        took = f"sheet {block.grid.sheet}, {took}"
    return Matrix((len(values), values.shape[1]), np.argwhere(values == 1), rows, columns, took)


def array_matrix(array: Any, place: str, took: str, transpose: bool) -> Matrix:
    """Check the values of a dense or sparse array. ``place`` names it in messages."""
    from scipy.sparse import coo_array, issparse

    if not is_numeric(array):
        raise DataError(
            f"{place} is no matrix of numbers: it has shape {array.shape}, type {array.dtype}."
        )
    array = array.T if transpose else array
    cells = coo_array(
        array if issparse(array) or array.dtype != np.float16 else array.astype(float)
    )
    cells.sum_duplicates()
    cells.eliminate_zeros()
    if (cells.data != 1).any():
        at = np.argmax(cells.data != 1)
        raise DataError(
            f"{place} holds {cells.data[at]:g} in row {cells.row[at] + 1}, column "
            f"{cells.col[at] + 1}, but a matrix of links holds only 0 and 1."
        )
    if not cells.nnz:
        raise DataError(f"{place} has no links: every value is 0.")
    check_limit("circRNA-disease pairs", math.prod(cells.shape), place)
    return Matrix(
        array.shape, np.column_stack([cells.row, cells.col]).astype(np.int64), None, None, took
    )


def _rna_share(names: list[str] | None) -> float:
    return sum(map(names_rna, names)) / len(names) if names else 0.0


def _listed(sheets: list[Sheet], word: str) -> list[str] | None:
    """The papers' workbooks keep each list of names in a sheet of its own."""
    for sheet in sheets:
        if word in sheet.sheet.casefold() and all(sum(map(bool, row)) == 1 for row in sheet.rows):
            return [clean("".join(row)) for row in sheet.rows]
    return None
