"""Recognising a similarity: a square table whose columns stand for its rows."""

import re
from collections import defaultdict, deque

import numpy as np

from cdabench.arrays import Floats
from cdabench.errors import DataError

SLACK = 1e-4
"""The rounding that the values of a similarity may have."""


def is_symmetric(values: Floats) -> bool:
    """Whether a table equals its mirror image."""
    return len(values) == values.shape[1] and np.allclose(values, values.T, rtol=0, atol=SLACK)


def column_of_each_row(
    values: Floats, rows: list[str], columns: list[str], file: str
) -> list[int] | None:
    """Return the column that stands for each row, or ``None`` if the columns are features.

    A table is refused if most of its rows and most of its columns have a partner, but not all.
    """
    partners = _partners(rows, columns)
    if len(partners) == len(rows) == len(columns):
        return [partners[row] for row in range(len(rows))]
    if 2 * len(partners) > max(len(rows), len(columns)):
        raise unpaired_error(rows, columns, file)
    # Under headings such as R's V1 and V2, only the values can show the order of the columns.
    is_in_order = len(rows) > 2 and is_symmetric(values)
    if is_in_order and all(row == column for row, column in partners.items()):
        return list(range(len(rows)))
    return None


def unpaired_error(rows: list[str], columns: list[str], file: str) -> DataError:
    """Name a row or a column of a similarity that has no partner."""
    partners = _partners(rows, columns)
    taken = set(partners.values())
    alone = [name for at, name in enumerate(rows) if at not in partners]
    alone += [name for at, name in enumerate(columns) if at not in taken]
    return DataError(
        f"As a similarity, {file} must have the same names in its rows and in its columns. "
        f"{min(alone)!r} is in only one of them."
    )


def r_name(name: str) -> str:
    """Return a name as R writes it in a header: "22q11 deletion" becomes "X22q11.deletion"."""
    prefix = "" if name[:1].isalpha() else "X"
    return prefix + re.sub(r"\W", ".", name)


def _partners(rows: list[str], columns: list[str]) -> dict[int, int]:
    """Pair equal names first, and then those that R, MATLAB or pandas changed in the header."""
    partners: dict[int, int] = {}
    for row_key, column_key in (
        (str.casefold, str.casefold),
        (_letters, _letters),
        (_letters, lambda name: _letters(re.sub(r"[._]\d+$", "", name))),  # A repeat gets ".1".
    ):
        taken = set(partners.values())
        free: dict[str, deque[int]] = defaultdict(deque)
        for at, name in enumerate(columns):
            if at not in taken:
                free[column_key(name)].append(at)
        for at, name in enumerate(rows):
            if at not in partners and (found := free.get(row_key(name))):
                partners[at] = found.popleft()
    return partners


def _letters(name: str) -> str:
    return re.sub(r"^x(?![^\W\d_])|[\W_]", "", name.casefold())
