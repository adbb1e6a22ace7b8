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
from cdabench.importing.reading.cells import clean, parse_number
from cdabench.importing.reading.options import ReadOptions
from cdabench.importing.reading.sheet import Sheet, read_sheets
from cdabench.importing.reading.square import (
    SLACK,
    column_of_each_row,
    is_symmetric,
    unpaired_error,
)
from cdabench.importing.reading.text_columns import misplaced_text, without_row_numbers


@dataclass(frozen=True)
class Numbers:
    """A table in its file's order, with the names of its rows and columns if it has any."""

    values: Floats
    rows: list[str] | None = None
    columns: list[str] | None = None


def read_input(
    path: Path, options: ReadOptions, *, square: bool = False
) -> Numbers | list[tuple[str, str]]:
    """Read a table of numbers, or two columns of names. A similarity must be ``square``."""
    if is_binary(path):
        _, array = read_array(path, options.variable, _is_square if square else is_numeric, "input")
        return from_memory(array, path.name)
    sheets = list(map(without_row_numbers, read_sheets(path, options)))
    found = (read_block(sheet) or (None if square else _pairs(sheet)) for sheet in sheets)
    tables = [table for table in found if table]
    if len(tables) > 1:
        names = ", ".join(sheet.sheet for sheet in sheets)
        raise DataError(f"Several sheets of {path.name} could hold the input: {names}. Give one.")
    if not tables:
        what = (
            "no table of numbers"
            if square
            else "neither a table of numbers nor two columns of names"
        )
        rule = "A table may have text only in its first row and first column."
        raise DataError(f"{path.name} is {what}. {misplaced_text(sheets[0]) or rule}")
    if isinstance(table := tables[0], list):
        return table
    _refuse_thousands(table)
    if cell := _first_gap(table.values):
        raise DataError(f"{table.place(*cell)}. Give a number, or empty the whole row.")
    return Numbers(table.values, table.row_names, table.column_names)


def from_memory(table: Any, name: str) -> Numbers:
    """Take an array, dense or sparse, or a DataFrame that is indexed by names."""
    check_limit("cells", int(np.prod(table.shape)), name)
    if hasattr(type(table), "select_dtypes"):
        values = _frame_values(table, name)
    else:
        values = table.toarray() if hasattr(type(table), "toarray") else np.asarray(table)
    if values.dtype.kind not in "biuf" or values.ndim != 2:
        raise DataError(f"{name} is no table of numbers: it has {values.dtype}, {values.shape}.")
    values = values.astype(float)
    if cell := _first_gap(values):
        raise DataError(f"{name} has no finite number in row {cell[0] + 1}, column {cell[1] + 1}.")
    return Numbers(values, _names(table, "index"), _names(table, "columns"))


def with_paired_columns(table: Numbers, name: str) -> Numbers:
    """Leave a similarity with names for its rows alone, and its columns in the same order."""
    values, rows, columns = table.values, table.rows, table.columns
    if not columns:
        return table
    if rows is None:
        return Numbers(values, columns) if is_symmetric(values) else table
    order = column_of_each_row(values, rows, columns, name)
    return table if order is None else Numbers(values[:, order], rows)


def as_similarity(table: Numbers | list[tuple[str, str]], name: str) -> Numbers:
    """Return a symmetric table in [0, 1] with a unit diagonal, or say why this is none."""
    if isinstance(table, list) or len(table.values) != table.values.shape[1]:
        shape = np.shape(table if isinstance(table, list) else table.values)
        raise DataError(f"{name} is not a square table of numbers: its shape is {shape}.")
    check_limit("diseases", len(table.values), name)
    table = with_paired_columns(table, name)
    if table.rows and table.columns:
        raise unpaired_error(table.rows, table.columns, name)
    values = table.values
    for wrong, problem in (
        (~((values >= 0) & (values <= 1 + SLACK)), "is not a number from 0 to 1"),
        (~np.isclose(values, values.T, rtol=0, atol=SLACK), "differs from its mirror image"),
    ):
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise DataError(
                f"{name} is no similarity: value {column + 1} of row {row + 1} "
                f"({values[row, column]}) {problem}."
            )
    if not np.diag(values).any():
        raise DataError(
            f"{name} has zeros on its diagonal, as distances do. A similarity has ones there."
        )
    similarity = np.minimum((values + values.T) / 2, 1.0)
    np.fill_diagonal(similarity, 1.0)
    return Numbers(similarity, table.columns or table.rows)


def _is_square(array: Any) -> bool:
    return is_numeric(array) and bool(array.shape[0] == array.shape[1])


def _frame_values(frame: Any, name: str) -> Any:
    for heading, dtype in frame.dtypes.items():
        if dtype.kind not in "biuf":
            raise DataError(
                f"{name} has {dtype} in its column {heading!r}, and not numbers. If these are the "
                f"names, call set_index({heading!r}). Otherwise drop the column or convert it."
            )
    return frame.astype(float).to_numpy()


def _names(table: Any, axis: str) -> list[str] | None:
    labels = getattr(table, axis, None)
    if labels is None or not all(isinstance(label, str) for label in labels):
        return None
    return list(map(clean, labels))


def _first_gap(values: Floats) -> list[int]:
    """Return the row and column of the first cell without a number, outside the empty rows."""
    wrong = ~np.isfinite(values) & ~np.isnan(values).all(axis=1, keepdims=True)
    return [int(index) for index in np.argwhere(wrong)[:1].ravel()]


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
    if any((parse_number(first) or 0) % 1 for first, _ in pairs):
        return []  # A fraction is a feature, and not the id of a thing.
    return pairs if 2 * len(pairs) > len(rows) and max(map(len, rows)) == 2 else []
