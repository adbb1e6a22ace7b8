"""A block of numbers, with or without names above it and to its left."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import DataError
from cdabench.importing.reading.cells import TOTALS, clean, parse_number
from cdabench.importing.reading.sheet import Sheet

_SAMPLE = 100


@dataclass(frozen=True)
class Block:
    """``values`` is NaN where a cell is empty. ``top`` and ``left`` place it in the grid."""

    grid: Sheet
    values: Floats
    row_names: list[str] | None
    column_names: list[str] | None
    top: int
    left: int

    def place(self, row: int, column: int) -> str:
        """Say where a value is and what it is, for messages."""
        cells = self.grid.rows[self.top + row][self.left + column :]
        where = f"{self.grid.place(self.top + row)}, column {self.left + column + 1}"
        return f"{where} holds {cells[0]!r}" if cells and cells[0] else f"{where} is empty"


def read_block(grid: Sheet) -> Block | None:
    """Return the numbers in ``grid``, or ``None`` if it is not a table of numbers."""
    if not ends_with_names(grid):
        return _read_block(grid)
    last = max(map(len, grid.rows)) - 1
    block = _read_block(replace(grid, rows=[row[:last] for row in grid.rows]))
    if block is None:
        return None
    names = grid.column(last, block.top, len(block.values))
    return replace(block, row_names=list(map(clean, names)))


def ends_with_names(grid: Sheet) -> bool:
    """Whether the last column names the rows: it is the only text, and differs in every row."""
    last = max(map(len, grid.rows)) - 1
    heading, *body = (row for row in grid.rows if len(row) > last)
    return (
        last > 1
        and len(body) > 1
        and not re.search("remark|note|comment", heading[last].casefold())
        and all(is_text(row[last]) and not any(map(is_text, row[:last])) for row in body)
        and len({row[last] for row in body}) == len(body)
        and all("".join(row[:last]).strip() for row in grid.rows)
    )


def _read_block(grid: Sheet) -> Block | None:
    sample = grid.rows[:_SAMPLE]
    left = min(next(i for i, cell in enumerate(row) if cell.strip()) for row in sample)
    tail = sample[len(sample) // 2 :]
    kinds = Counter(is_text(cell) for row in tail for cell in row[left + 1 :] if cell.strip())
    if max(map(len, tail)) - left < 2 or kinds[False] <= 4 * kinds[True]:
        return None
    starts = (i for i, row in enumerate(sample) if _is_body(row[left + 1 :]))
    if (top := next(starts, None)) is None:
        return None
    top += _is_index(grid.rows[top][left + 1 :])
    end = len(grid.rows) - (clean("".join(grid.rows[-1][: left + 1])).casefold() in TOTALS)
    while end > top and not "".join(grid.rows[end - 1][left + 1 :]).strip() and _is_note(grid, end):
        end -= 1
    header = _header(grid, top, left)
    first = [row[left] if left < len(row) else "" for row in grid.rows[top:end]]
    named = 2 * sum(map(is_text, first)) > len(first)
    left += named or _is_index(first)
    body = [row[left:] for row in grid.rows[top:end]]
    if not body:
        return None
    width = max(map(_filled, body))
    if _filled(header) == width == len(header) and left:
        header = [""] * left + header  # R writes no heading above the row names.
    names = [clean(cell) for cell in header[left:]]
    width = max(width, _filled(names))
    width -= "".join(names[width - 1 : width]).casefold() in TOTALS
    values = np.full((len(body), width), np.nan)
    block = Block(
        grid,
        values,
        [clean(cell) for cell in first] if named else None,
        _column_names(names, width),
        top,
        left,
    )
    for index, row in enumerate(body):
        _fill(block, index, row[:width])
    return block


def _header(grid: Sheet, top: int, left: int) -> list[str]:
    width = len(grid.rows[top]) - left if top < len(grid.rows) else 0
    above = [row for row in grid.rows[:top] if sum(map(is_text, row)) > max(width / 2, 2)]
    if len(above) > 1:
        raise DataError(
            f"{grid.name} has {len(above)} rows of headings above its numbers. "
            "Keep only the one with the names."
        )
    return above[0] if above else grid.rows[top - 1] if top else []


def _fill(block: Block, index: int, row: list[str]) -> None:
    numbers = list(map(parse_number, row))
    if None in numbers:
        for column, (cell, number) in enumerate(zip(row, numbers, strict=True)):
            if number is None and clean(cell):
                raise DataError(f"{block.place(index, column)}, which is not a number.")
    block.values[index, : len(row)] = np.array(numbers, dtype=float)


def _column_names(names: list[str], width: int) -> list[str] | None:
    if 2 * sum(map(is_text, names)) <= width:
        return None
    return [name for name, _ in zip_longest(names[:width], range(width), fillvalue="")]


def is_text(cell: str) -> bool:
    """Whether a cell holds something that is not a number."""
    return bool(clean(cell)) and parse_number(cell) is None


def _is_body(cells: list[str]) -> bool:
    filled = [cell for cell in cells if clean(cell)]
    return 2 * sum(map(is_text, filled)) < len(filled)


def _is_index(cells: list[str]) -> bool:
    """Whether cells count up by one, as the default labels of pandas and R do."""
    numbers = [parse_number(cell) for cell in cells]
    return len(cells) > 2 and any(numbers == list(range(n, n + len(cells))) for n in (0, 1))


def _is_note(grid: Sheet, end: int) -> bool:
    """A last line with one cell is a note, unless the matrix leaves its zeros empty."""
    return any(cell.strip() == "0" for row in grid.rows[: min(end, _SAMPLE)] for cell in row)


def _filled(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)
