"""An input's file: features, a similarity, or links to a third kind of thing."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import DataError
from cdabench.importing.limits import check_limit
from cdabench.importing.reading.binary import is_binary, is_numeric, read_array
from cdabench.importing.reading.block import Block, read_block
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.sheet import Sheet, read_sheets


@dataclass(frozen=True)
class Numbers:
    """A table in its file's order, with the names of its rows and columns if it has any."""

    values: Floats
    rows: list[str] | None = None
    columns: list[str] | None = None


def read_input(path: Path, options: ReadOptions) -> Numbers | list[tuple[str, str]]:
    """Read a table of numbers, or two columns of names."""
    if is_binary(path):
        _, array = read_array(path, options.variable, is_numeric, "input")
        return from_memory(array, path.name)
    sheets = read_sheets(path, options)
    tables = [each for sheet in sheets if (each := read_block(sheet) or _pairs(sheet))]
    if len(tables) > 1:
        names = ", ".join(sheet.sheet for sheet in sheets)
        raise DataError(f"Several sheets of {path.name} could hold the input: {names}. Give one.")
    if not tables:
        raise DataError(
            f"{path.name} is neither a table of numbers nor two columns of names. A table may have "
            "text only in its first row and first column."
        )
    if isinstance(table := tables[0], list):
        return table
    _refuse_thousands(table)
    wrong = ~np.isfinite(table.values) & ~np.isnan(table.values).all(axis=1, keepdims=True)
    for row, column in np.argwhere(wrong)[:1].tolist():
        raise DataError(f"{table.place(row, column)}. Give a number, or empty the whole row.")
    return Numbers(table.values, table.row_names, table.column_names)


def from_memory(table: Any, name: str) -> Numbers:
    """Take an array, dense or sparse, or a DataFrame that is indexed by names."""
    rows, columns = (
        list(map(clean, labels)) if all(isinstance(each, str) for each in labels) else None
        for labels in (getattr(table, part, [0]) for part in ("index", "columns"))
    )
    check_limit("cells", int(np.prod(table.shape)), name)
    values = table.toarray() if hasattr(type(table), "toarray") else np.asarray(table)
    if values.dtype.kind not in "biuf" or values.ndim != 2:
        raise DataError(f"{name} is no table of numbers: it has {values.dtype}, {values.shape}.")
    values = values.astype(float)
    wrong = ~np.isfinite(values) & ~np.isnan(values).all(axis=1, keepdims=True)
    for row, column in np.argwhere(wrong)[:1] + 1:
        raise DataError(f"{name} has no finite number in row {row}, column {column}.")
    return Numbers(values, rows, columns)


def _refuse_thousands(block: Block) -> None:
    """Commas are decimal marks only if some cell shows it, and none has a point."""
    text = "\t".join(cell for row in block.grid.rows[block.top :] for cell in row[block.left :])
    if "," not in text:
        return
    grouped = re.compile(r"\b[1-9]\d{0,2},\d{3}\b")
    if "." in text or "," not in grouped.sub("", text):
        doubtful = grouped.search(text) or re.search(r"\S*\.\S*", text)
        raise DataError(
            f"{block.grid.name} holds {doubtful and doubtful[0]}, which may have a decimal mark or "
            "a separator of thousands. Save it with decimal points and without such separators."
        )


def _pairs(sheet: Sheet) -> list[tuple[str, str]]:
    """A header or a title needs no care here, since it names nothing in the dataset."""
    rows = [[cell for cell in map(clean, row) if cell] for row in sheet.rows]
    pairs = [(row[0], row[1]) for row in rows if len(row) == 2]
    return pairs if 2 * len(pairs) > len(rows) and max(map(len, rows)) == 2 else []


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
