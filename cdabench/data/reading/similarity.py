"""A disease similarity that comes with the links."""

from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Floats
from cdabench.data.limits import check_limit
from cdabench.data.reading.binary import is_binary, is_numeric, read_array
from cdabench.data.reading.block import read_block
from cdabench.data.reading.options import ReadOptions
from cdabench.data.reading.sheet import read_sheets
from cdabench.errors import DataError

_SLACK = 1e-4


def read_similarity(path: Path, options: ReadOptions) -> tuple[Floats, list[str] | None]:
    """Return a symmetric matrix in [0, 1] with a unit diagonal, and its names if it has any."""
    names = None
    if is_binary(path):
        _, values = read_array(path, options.variable, _is_square, "similarity")
        check_limit("diseases", max(values.shape, default=0), path.name)
        values = values.toarray() if hasattr(values, "toarray") else values
    else:
        blocks = [block for grid in read_sheets(path, options) if (block := read_block(grid))]
        if len(blocks) != 1:
            raise DataError(f"{path.name} must hold one table of numbers; it has {len(blocks)}.")
        values, rows, columns = blocks[0].values, blocks[0].row_names, blocks[0].column_names
        names = columns or rows
        if rows and columns and values.shape[0] == values.shape[1]:
            values = values[_row_order(rows, columns, path.name)]
    if values.dtype.kind not in "fiu" or values.ndim != 2 or len(values) != values.shape[1]:
        raise DataError(
            f"{path.name} is not a square table of numbers: its shape is {values.shape}."
        )
    check_limit("diseases", len(values), path.name)
    for wrong, problem in (
        (~((values >= 0) & (values <= 1 + _SLACK)), "is not a number from 0 to 1"),
        (~np.isclose(values, values.T, rtol=0, atol=_SLACK), "differs from its mirror image"),
    ):
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise DataError(
                f"{path.name} is no similarity: value {column + 1} of row {row + 1} "
                f"({values[row, column]}) {problem}."
            )
    if not np.diag(values).any():
        raise DataError(
            f"{path.name} has zeros on its diagonal, as distances do. A similarity has ones there."
        )
    similarity: Floats = np.minimum((values + values.T) / 2, 1.0)
    np.fill_diagonal(similarity, 1.0)
    return similarity, names


def _is_square(array: Any) -> bool:
    return is_numeric(array) and bool(array.shape[0] == array.shape[1])


def _row_order(rows: list[str], columns: list[str], name: str) -> list[int]:
    position = {row.casefold(): index for index, row in enumerate(rows)}
    if len(position) < len(rows) or position.keys() != {each.casefold() for each in columns}:
        raise DataError(f"{name} must name each disease once in its rows and once in its columns.")
    return [position[each.casefold()] for each in columns]
