"""An input as a model gets it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cdabench.arrays import Bools, Floats, Ints, Texts, fingerprint, lock_arrays, read_only

Side: TypeAlias = Literal["circrna", "disease"]
Shape: TypeAlias = Literal["features", "similarity", "links", "text", "pairs"]
SIDES: tuple[Side, Side] = ("circrna", "disease")
NAME = r"[a-z][a-z0-9_]{0,39}"


@dataclass(frozen=True, eq=False)
class InputTable:
    """A row of ``values`` for each circRNA, or for each disease.

    Attributes:
        shape: ``features`` are any numbers, a ``similarity`` is square, ``links`` are 1 where a
            row is linked to a column's thing, ``text`` is one string for each row, and ``pairs``
            have a column for each disease.
        known: which rows were found. The others hold zeros, and are similar only to themselves.
        columns: the names of the features or things, where they have any.
    """

    side: Side
    shape: Shape
    values: NDArray[Any]
    known: Bools
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        lock_arrays(self)

    @property
    def axis(self) -> int:
        """0 for circRNAs and 1 for diseases."""
        return int(self.side == "disease")

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a model can see of it."""
        return fingerprint([self.side, self.shape, self.columns], self.values, self.known)

    def fits(self, shape: tuple[int, int]) -> bool:
        """Whether it has a row for each circRNA, or disease, of a dataset of this ``shape``."""
        rows = (shape[self.axis],) * (1 + (self.shape == "similarity"))
        return self.values.shape[: len(rows)] == rows and self.known.shape == rows[:1]

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases."""
        order = (rows, columns)[self.axis]
        cells = np.ix_(order, order) if self.shape == "similarity" else order
        return replace(self, values=self.values[cells], known=self.known[order])

    def padded(self, shape: tuple[int, int]) -> Self:
        """Append rows that were not found, up to a dataset's ``shape``."""
        more, square = shape[self.axis] - len(self.known), self.shape == "similarity"
        values = np.pad(self.values, [(0, more), (0, more * square)])
        known = np.pad(self.known, (0, more))
        if square:
            values[~known, ~known] = 1
        return replace(self, values=values, known=known)


class PairTable(InputTable):
    """A number for each circRNA and disease, which is stored once for the circRNAs of a gene.

    ``values`` is ``distinct[group]``. Group 0 holds the circRNAs that were not found. ``about``
    says for each disease what was looked up, such as a tissue, and is empty if nothing was.
    Diseases can share a column of ``stored`` as well; ``column`` then gives each one's.
    """

    group: Ints
    about: Texts
    _stored: Floats
    _column: Ints

    def __init__(
        self, stored: Floats, group: Ints, about: Texts, column: Ints | None = None
    ) -> None:
        rows, group = _as_first_seen(np.append(0, group))
        columns, column = _as_first_seen(np.arange(len(about)) if column is None else column)
        vars(self).update(side="circrna", shape="pairs", known=group[1:] > 0, group=group[1:])
        vars(self).update(about=about, _stored=stored[np.ix_(rows, columns)], _column=column)
        lock_arrays(self)

    @cached_property
    def distinct(self) -> Floats:
        """A row for each group, and a column for each disease."""
        return read_only(self._stored.take(self._column, axis=1))

    @property
    def values(self) -> Floats:
        """A row for each circRNA."""
        return read_only(self.distinct[self.group])

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.shape, self._stored, self.group, self._column, self.about)

    def take(self, rows: Ints, columns: Ints) -> Self:
        return type(self)(
            self._stored, self.group[rows], self.about[columns], self._column[columns]
        )

    def padded(self, shape: tuple[int, int]) -> Self:
        more = shape[1] - len(self.about)
        return type(self)(
            np.pad(self.distinct, [(0, 0), (0, more)]),
            np.pad(self.group, (0, shape[0] - len(self.group))),
            np.pad(self.about, (0, more), constant_values=""),
        )

    def fits(self, shape: tuple[int, int]) -> bool:
        return (len(self.group), len(self.about)) == shape


def _as_first_seen(index: Ints) -> tuple[Ints, Ints]:
    """Renumber an index by first appearance, which leaves no trace of an earlier order.

    Returns the old number of each new one, and the new index.
    """
    used, first, inverse = np.unique(index, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return used[order], np.argsort(order)[inverse]
