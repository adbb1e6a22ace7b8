"""The columns of a user's list, as they go back into a ranked one."""

import math
import re
from collections.abc import Sequence
from typing import TypeAlias

from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.listing import Typed

Value: TypeAlias = str | float | None
# A leading zero or sixteen digits mark an identifier, which a number would spoil.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def joined(texts: Sequence[str]) -> str:
    """Join what several rows of one circRNA say, each thing once."""
    return "; ".join(dict.fromkeys(filter(None, texts)))


def cells_of(rows: Sequence[Typed]) -> list[Value]:
    """Return the cells of a circRNA's rows, with numbers as numbers."""
    columns = zip(*(row.cells for row in rows), strict=True)
    return [_value(joined([cell.strip() for cell in column])) for column in columns]


def _value(text: str) -> Value:
    plain = clean(text) if len(text) < 40 else text
    # 1,234 may be either of two numbers, so it stays as it was written.
    if _NUMBER.fullmatch(plain) and not _THOUSANDS.fullmatch(plain):
        if plain.lstrip("+-").isdecimal():
            return int(plain)
        if math.isfinite(number := float(plain.replace(",", "."))):
            return number
    return text if plain or text == "-" else None
