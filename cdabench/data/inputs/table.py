"""An input as a model gets it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cdabench.arrays import Bools, Ints, fingerprint, lock_arrays

Side: TypeAlias = Literal["circrna", "disease"]
Shape: TypeAlias = Literal["features", "similarity", "links", "text"]
SIDES: tuple[Side, Side] = ("circrna", "disease")
NAME = r"[a-z][a-z0-9_]{0,39}"


@dataclass(frozen=True, eq=False)
class InputTable:
    """A row of ``values`` for each circRNA, or for each disease.

    Attributes:
        shape: ``features`` are any numbers, a ``similarity`` is square, ``links`` are 1 where a
            row is linked to a column's thing, and ``text`` is one string for each row.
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
