"""Reading one fold's scores: a labelled matrix, or a list of pairs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Floats, Ints, Pairs
from cdabench.errors import DataError
from cdabench.importing.reading.cells import clean, parse_number
from cdabench.importing.reading.sheet import stream_rows
from cdabench.model_files.folder import Labels

IDENTIFIER = re.compile(r"[cd]\d+_[0-9a-f]{6}")
SAMPLE = 100
BLOCK = 10_000
Numbered = Iterator[tuple[int, list[str]]]
Blocks = Iterator[list[list[Any]]]
"""Some scores at a time: the row of each in the file, its circRNA, its disease and its text."""


def scores_file(folder: Path) -> Path:
    """Find the scores in a fold's folder."""
    found = sorted(path for path in folder.glob("*") if path.stem.casefold() == "scores")
    if len(found) != 1:
        has = " and ".join(path.name for path in found) or "none"
        raise DataError(f"{folder} needs one file of scores, such as scores.csv; it has {has}.")
    return found[0]


def read_scores(path: Path, identifiers: Labels, training: Pairs) -> Floats:
    """Return scores in the view's order. Every pair but the ``training`` links needs just one."""
    circrnas, diseases = identifiers
    rows = _Places(circrnas)
    columns = _Places(diseases)
    scores = np.full((len(circrnas), len(diseases)), np.nan)
    for numbers, *labels, texts in _blocks(path):
        try:
            cells = rows.of(labels[0]), columns.of(labels[1])
        except KeyError as error:
            at = next(side.index(error.args[0]) for side in labels if error.args[0] in side)
            raise DataError(
                f"{path}, row {numbers[at]}: {_unknown(_label(error.args[0]), circrnas[0])}"
            ) from None
        values = _numbers(texts)
        earlier = scores[cells]
        scores[cells] = values
        repeated = (scores[cells] != values) | (~np.isnan(earlier) & (earlier != values))
        if (faulty := repeated | np.isinf(values)).any():
            at = int(faulty.argmax())
            fault = (
                "a second score"
                if np.isfinite(values[at])
                else f"{texts[at]!r}, not a finite number"
            )
            raise DataError(
                f"{path}, row {numbers[at]}: {labels[0][at]}, {labels[1][at]} has {fault}."
            )
    missing = np.isnan(scores)
    missing[tuple(training.T)] = False
    if missing.any():
        row, column = np.argwhere(missing)[0]
        raise DataError(
            f"{path} lacks {missing.sum()} scores, such as {circrnas[row]}, {diseases[column]}. "
            "Only the training links may be left out."
        )
    scores[np.isnan(scores)] = 0
    return scores


class _Places(dict[str, int]):
    """The position of each label, however it is spelt."""

    def __init__(self, labels: list[str]) -> None:
        super().__init__(zip(labels, range(len(labels)), strict=True))
        self._last: tuple[list[str], Ints] = [], np.empty(0, dtype=np.int64)

    def __missing__(self, cell: str) -> int:
        if _label(cell) not in self:
            raise KeyError(cell)
        return self.setdefault(cell, self[_label(cell)])

    def of(self, cells: list[str]) -> Ints:
        """The rows of a matrix repeat the header's labels, and each its own."""
        if cells and cells.count(cells[0]) == len(cells):
            return np.full(len(cells), self[cells[0]])
        if cells != self._last[0]:
            self._last = cells, np.fromiter(map(self.__getitem__, cells), np.int64, len(cells))
        return self._last[1]


def _numbers(texts: list[str]) -> Floats:
    import pyarrow

    with suppress(ValueError):
        return np.asarray(pyarrow.array(texts, pyarrow.string()).cast("float64"))
    return np.array(list(map(parse_number, texts)), dtype=float)


def _unknown(label: str, example: str) -> str:
    if IDENTIFIER.fullmatch(label) and label[-6:] != example[-6:]:
        return (
            f"{label} belongs to another fold or split. This fold's labels end in {example[-7:]}."
        )
    return f"{label!r} is an extra circRNA or disease, which links.csv does not have."


def _blocks(path: Path) -> Blocks:
    """A row with one circRNA and one disease shows a list; otherwise the labels head a matrix."""
    rows = stream_rows(path)
    head = list(islice(rows, SAMPLE))
    labelled = [
        (top, labels)
        for top, (_, row) in enumerate(head)
        if (labels := {place: _label(cell) for place, cell in enumerate(row) if _is_label(cell)})
    ]
    if not labelled:
        raise DataError(
            f"{path} has none of the labels of links.csv. Keep its row and column labels: "
            "without them, scores of another fold could not be told from this one's."
        )
    top, first = labelled[0]
    body = chain(head[top:], rows)
    header = head[top - 1][1] if top else []
    for _, labels in labelled:
        if sorted(label[0] for label in labels.values()) == ["c", "d"]:
            return _listed(path, header, body, *sorted(labels, key=labels.__getitem__))
    return _tabled(path, body, min(first))


def _listed(path: Path, header: list[str], rows: Numbered, circrna: int, disease: int) -> Blocks:
    top, first = next(rows)
    others = sorted(
        {place for place, cell in enumerate(first) if cell.strip()} - {circrna, disease}
    )
    named = [place for place, cell in enumerate(header) if _label(cell) in ("score", "scores")]
    # Whatever stands before the labels, beside a column after them, is the row's number.
    after = [place for place in others if place > max(circrna, disease)]
    choices = named if len(header) == len(first) and named else after or others
    if len(choices) != 1:
        raise DataError(f"{path}, row {top}: expected one column of scores, or one headed 'score'.")
    rows = chain([(top, first)], rows)
    while block := list(islice(rows, BLOCK)):
        for number, row in block:
            if len(row) != len(first):
                raise DataError(f"{path}, row {number} has {len(row)} cells, unlike those above.")
        columns = ([row[place] for _, row in block] for place in (circrna, disease, choices[0]))
        yield [[number for number, _ in block], *columns]


def _tabled(path: Path, rows: Numbered, left: int) -> Blocks:
    header = [_label(cell) for cell in next(rows)[1][left:] if cell.strip()]
    for number, row in rows:
        # R leaves out the heading above the row labels, so they are found by what they look like.
        start = next((place for place, cell in enumerate(row[: left + 1]) if _is_label(cell)), None)
        if start is None:
            raise DataError(f"{path}, row {number} does not start with a label from links.csv.")
        if any(cell.strip() for cell in row[start + 1 + len(header) :]):
            raise DataError(f"{path}, row {number} has extra values after the last column.")
        texts = row[start + 1 :][: len(header)]
        labels = [[row[start]] * len(texts), header[: len(texts)]]
        if header[0].startswith("c"):  # The circRNAs are in the columns.
            labels.reverse()
        yield [[number] * len(texts), *labels, texts]


def _label(cell: str) -> str:
    return clean(cell).casefold()


def _is_label(cell: str) -> bool:
    return bool(IDENTIFIER.fullmatch(_label(cell)))
