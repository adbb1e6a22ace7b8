"""The user's own columns, as text and as numbers."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.importing.matching.candidates import Listed
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.listing import Typed

type Value = str | float | None

AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
"""The comma of 1,234 may mark decimals or thousands."""
_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
# A leading zero or sixteen digits mark an identifier, which a number would spoil.
_QUANTITY = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class UserTable:
    """The ``lines`` of a user's list, each with the dataset's row of its circRNA in ``rows``."""

    lines: list[Typed]
    rows: Ints

    @classmethod
    def of(cls, listed: Mapping[int, Listed]) -> Self:
        """Gather the lines of the listed circRNAs."""
        lines = [line for circrna in listed.values() for line in circrna.typed]
        rows = [row for row, circrna in listed.items() for _ in circrna.typed]
        return cls(lines, np.array(rows, dtype=np.int64))

    @property
    def headings(self) -> tuple[str, ...]:
        """The headings of all columns but that of the names."""
        return self.lines[0].headings if self.lines else ()

    def texts(self, column: int) -> list[str]:
        """Return a column's cleaned cells. A missing value is empty."""
        return [_text(line.cells[column]) for line in self.lines]

    def numbers(self, column: int) -> Floats:
        """Return a column as numbers, with NaN for other cells.

        The column's other cells show what the comma of 1,234 means. If none does, it is NaN.
        """
        texts = self.texts(column)
        clear = [text for text in texts if not AMBIGUOUS.fullmatch(text)]
        if any("," in text and not math.isnan(number(text.replace(",", "."))) for text in clear):
            texts = [text.replace(",", ".") for text in texts]
        elif any(_GROUPED.fullmatch(text) or _has_point(text) for text in clear):
            texts = [x.replace(",", "") if "," in x and _GROUPED.fullmatch(x) else x for x in texts]
        return np.array([number(text) for text in texts])

    def by_row(self, kept: Bools) -> dict[int, list[Typed]]:
        """Return the marked lines of each circRNA that has one."""
        found: dict[int, list[Typed]] = {}
        for row, line in compress(zip(self.rows.tolist(), self.lines, strict=True), kept):
            found.setdefault(row, []).append(line)
        return found


def number(text: str) -> float:
    """Read a number with a decimal point, or return NaN. ``<0.001`` is just below 0.001."""
    if _NUMBER.fullmatch(text):
        return float(text)
    if text.startswith(("<", ">")) and _NUMBER.fullmatch(bound := text[1:].strip()):
        return math.nextafter(float(bound), -math.inf if text[0] == "<" else math.inf)
    return math.nan


def joined(texts: Sequence[str]) -> str:
    """Join what several lines of one circRNA say, each thing once."""
    return "; ".join(dict.fromkeys(filter(None, texts)))


def shown_cells(lines: Sequence[Typed]) -> list[Value]:
    """Return the cells of a circRNA's lines for the result, with numbers as numbers."""
    columns = zip(*(line.cells for line in lines), strict=True)
    return [_value(joined([cell.strip() for cell in column])) for column in columns]


def _has_point(text: str) -> bool:
    return "." in text and bool(_NUMBER.fullmatch(text))


def _text(cell: str) -> str:
    """A lone dash is kept, as it may be a strand."""
    return clean(cell) or ("-" if cell.strip() == "-" else "")


def _value(text: str) -> Value:
    plain = _text(text) if len(text) < 40 else text
    if _QUANTITY.fullmatch(plain) and not AMBIGUOUS.fullmatch(plain):
        if plain.lstrip("+-").isdecimal():
            return int(plain)
        if math.isfinite(quantity := float(plain.replace(",", "."))):
            return quantity
    return text if plain else None
