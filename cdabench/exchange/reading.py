"""Reading one fold's scores: a labelled matrix, or a list of pairs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from cdabench.arrays import Floats
from cdabench.data.reading.cells import clean, parse_number
from cdabench.data.reading.grid import Grid, read_grids
from cdabench.data.reading.options import ReadOptions
from cdabench.data.side import SideInputs
from cdabench.errors import DataError
from cdabench.exchange.layout import IDENTIFIER, identifiers
from cdabench.protocols.fold import Fold

SAMPLE = 100
Entries = Iterator[tuple[int, str, str, str]]
"""For each score: its row in the grid, its circRNA, its disease and its text."""


def read_scores(path: Path, fold: Fold) -> Floats:
    """Return scores in the dataset's order. Every pair but the training links needs just one."""
    grid, *others = read_grids(path, ReadOptions())
    if others:
        raise DataError(f"{path} has several sheets; keep only the one with the scores.")
    grid = replace(grid, file=str(path))
    circrnas, diseases = identifiers(fold)
    row_of = {label: place for place, label in enumerate(circrnas)}
    column_of = {label: place for place, label in enumerate(diseases)}
    scores = np.full(fold.shape, np.nan)
    for index, circrna, disease, text in _entries(grid):
        try:
            cell = row_of[circrna], column_of[disease]
        except KeyError as error:
            raise DataError(
                f"{grid.place(index)}: {_unknown(error.args[0], circrnas[0])}"
            ) from None
        if (value := parse_number(text)) is None or not math.isfinite(value):
            where = grid.place(index)
            raise DataError(f"{where}: {circrna}, {disease} has {text!r}, not a finite number.")
        if not math.isnan(scores[cell]) and scores[cell] != value:
            raise DataError(f"{grid.place(index)}: {circrna}, {disease} has a second score.")
        scores[cell] = value

    missing = np.isnan(scores) & (fold.view(SideInputs(), ()).links == 0)
    if missing.any():
        row, column = np.argwhere(missing)[0]
        raise DataError(
            f"{path} lacks {missing.sum()} scores, such as {circrnas[row]}, {diseases[column]}. "
            "Only the training links may be left out."
        )
    return fold.restore(np.nan_to_num(scores))


def _unknown(label: str, example: str) -> str:
    if IDENTIFIER.fullmatch(label) and label[-6:] != example[-6:]:
        return (
            f"{label} belongs to another fold or split. This fold's labels end in {example[-7:]}."
        )
    return f"{label!r} is an extra circRNA or disease, which links.csv does not have."


def _entries(grid: Grid) -> Entries:
    """A row with one circRNA and one disease shows a list; otherwise the labels head a matrix."""
    labelled = [
        (top, labels)
        for top, row in enumerate(grid.rows[:SAMPLE])
        if (labels := {place: _label(cell) for place, cell in enumerate(row) if _is_label(cell)})
    ]
    if not labelled:
        raise DataError(
            f"{grid.name} has none of the labels of links.csv. Keep its row and column labels: "
            "without them, scores of another fold could not be told from this one's."
        )
    top, first = labelled[0]
    for _, labels in labelled:
        if sorted(label[0] for label in labels.values()) == ["c", "d"]:
            return _listed(grid, top, *sorted(labels, key=labels.__getitem__))
    return _tabled(grid, top, min(first))


def _listed(grid: Grid, top: int, circrna: int, disease: int) -> Entries:
    filled = {place for place, cell in enumerate(grid.rows[top]) if cell.strip()}
    others = sorted(filled - {circrna, disease})
    header = grid.rows[top - 1] if top else []
    named = [place for place, cell in enumerate(header) if _label(cell) in ("score", "scores")]
    # Whatever stands before the labels, beside a column after them, is the row's number.
    after = [place for place in others if place > max(circrna, disease)]
    choices = named if len(header) == len(grid.rows[top]) and named else after or others
    if len(choices) != 1:
        raise DataError(f"{grid.place(top)}: expected one column of scores, or one headed 'score'.")
    for index, row in enumerate(grid.rows[top:], top):
        if len(row) != len(grid.rows[top]):
            raise DataError(f"{grid.place(index)} has {len(row)} cells, unlike the rows above.")
        yield index, _label(row[circrna]), _label(row[disease]), row[choices[0]]


def _tabled(grid: Grid, top: int, left: int) -> Entries:
    header = [_label(cell) for cell in grid.rows[top][left:] if cell.strip()]
    transposed = header[0][0] == "c"
    for index, row in enumerate(grid.rows[top + 1 :], top + 1):
        # R leaves out the heading above the row labels, so they are found by what they look like.
        start = next((place for place, cell in enumerate(row[: left + 1]) if _is_label(cell)), None)
        if start is None:
            raise DataError(f"{grid.place(index)} does not start with a label from links.csv.")
        if any(cell.strip() for cell in row[start + 1 + len(header) :]):
            raise DataError(f"{grid.place(index)} has extra values after the last column.")
        own = _label(row[start])
        for other, text in zip(header, row[start + 1 :], strict=False):
            yield (index, other, own, text) if transposed else (index, own, other, text)


def _label(cell: str) -> str:
    return clean(cell).casefold()


def _is_label(cell: str) -> bool:
    return bool(IDENTIFIER.fullmatch(_label(cell)))
