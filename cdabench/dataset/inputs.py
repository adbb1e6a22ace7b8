"""The forms that a side input can have.

Each form has the methods of :class:`StoredInput`, so no other code needs to tell them apart.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cdabench.arrays import (
    Bools,
    Floats,
    Ints,
    Pairs,
    Texts,
    fingerprint,
    incidence,
    lock_arrays,
    read_only,
    restrict,
    sort_pairs,
)
from cdabench.dataset.validity import checked_pairs, checked_texts

type Side = Literal["circrna", "disease"]
type Shape = Literal["features", "similarity", "links", "text", "pairs"]
SIDES: tuple[Side, Side] = ("circrna", "disease")
NAME = r"[a-z][a-z0-9_]{0,39}"
_ANY_COUNT = np.iinfo(np.int32).max


class Papers(NamedTuple):
    """The PMIDs behind the links of a fold, with 0 for an unknown one.

    ``training`` has the row and the PMID of each training link. ``held_out`` has the PMIDs of the
    validation and test links.
    """

    training: Pairs
    held_out: Ints


class StoredInput(ABC):
    """A side input as a dataset holds it. ``size`` is the dataset's shape."""

    @abstractmethod
    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases."""

    @abstractmethod
    def extended(self, size: tuple[int, int], new: Any, start: tuple[int, int]) -> Self:
        """Grow from ``start`` to ``size``. ``new`` describes the added rows, or is ``None``."""

    @abstractmethod
    def checked(self, name: str, size: tuple[int, int]) -> Self:
        """Return the input, or raise ``ValueError`` if it does not suit the dataset."""

    @abstractmethod
    def table(self, size: tuple[int, int]) -> InputTable:
        """Return the input as a table."""

    @abstractmethod
    def hashed(self) -> list[object]:
        """Return what the dataset's fingerprint takes from it."""

    def for_training(self, papers: Papers | None) -> StoredInput:
        """Return what a model may see in a fold. Only an input from papers differs by fold."""
        return self


@dataclass(frozen=True, eq=False)
class InputTable(StoredInput):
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
        return SIDES.index(self.side)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what is cached, so that reading a table does not change its pickle."""
        cached = {
            k for k in vars(self) if isinstance(getattr(type(self), k, None), cached_property)
        }
        return {key: value for key, value in vars(self).items() if key not in cached}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a model can see of it."""
        return fingerprint([self.side, self.shape, self.columns], self.values, self.known)

    def fits(self, shape: tuple[int, int]) -> bool:
        """Whether it has a row for each circRNA, or disease, of a dataset of this ``shape``."""
        count = shape[self.axis]
        if self.shape == "similarity" and self.values.shape != (count, count):
            return False
        return self.values.shape[:1] == self.known.shape == (count,)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases."""
        order = (rows, columns)[self.axis]
        cells = np.ix_(order, order) if self.shape == "similarity" else order
        return replace(self, values=self.values[cells], known=self.known[order])

    def padded(self, shape: tuple[int, int]) -> Self:
        """Append rows that were not found, up to a dataset's ``shape``."""
        added = shape[self.axis] - len(self.known)
        known = np.pad(self.known, (0, added))
        if self.shape == "text":
            values = np.pad(self.values, (0, added), constant_values="")
        elif self.shape == "similarity":
            values = np.pad(self.values, (0, added))
            values[~known, ~known] = 1
        else:
            values = np.pad(self.values, [(0, added), (0, 0)])
        return replace(self, values=values, known=known)

    def extended(self, size: tuple[int, int], new: Self | None, start: tuple[int, int]) -> Self:
        if new is None:
            return self.padded(size)
        values = np.concatenate([self.values, new.values])
        return replace(self, values=values, known=np.concatenate([self.known, new.known]))

    def checked(self, name: str, size: tuple[int, int]) -> Self:
        if not self.fits(size):
            raise ValueError(f"{name} needs a row for each of {size[self.axis]} {self.side}s")
        return self

    def table(self, size: tuple[int, int]) -> Self:
        return self

    def hashed(self) -> list[object]:
        # Single precision hides the last bits, which differ between BLAS builds.
        return [self.values if self.shape == "text" else self.values.astype(np.float32)]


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
        added = shape[1] - len(self.about)
        return type(self)(
            np.pad(self.distinct, [(0, 0), (0, added)]),
            np.pad(self.group, (0, shape[0] - len(self.group))),
            np.pad(self.about, (0, added), constant_values=""),
        )

    def fits(self, shape: tuple[int, int]) -> bool:
        return (len(self.group), len(self.about)) == shape


@dataclass(frozen=True, eq=False)
class Names(StoredInput):
    """One name per circRNA, as first reported, and one per disease."""

    circrnas: Texts
    diseases: Texts

    def __post_init__(self) -> None:
        lock_arrays(self)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases."""
        return type(self)(self.circrnas[rows], self.diseases[columns])

    def extended(self, size: tuple[int, int], new: Self, start: tuple[int, int]) -> Self:
        circrnas = np.concatenate([self.circrnas, new.circrnas])
        return type(self)(circrnas, np.concatenate([self.diseases, new.diseases]))

    def checked(self, name: str, size: tuple[int, int]) -> Self:
        circrnas = checked_texts("names.circrnas", self.circrnas, size[0])
        return type(self)(circrnas, checked_texts("names.diseases", self.diseases, size[1]))

    def table(self, size: tuple[int, int]) -> InputTable:
        return InputTable("circrna", "text", self.circrnas, self.circrnas != "")

    def hashed(self) -> list[object]:
        return [[name.casefold() for name in (*self.circrnas, *self.diseases)]]


@dataclass(frozen=True, eq=False)
class MirnaLinks(StoredInput):
    """Links to ``count`` miRNAs, as (circRNA, miRNA) and (miRNA, disease) index pairs."""

    count: int
    circrna_mirna: Pairs
    mirna_disease: Pairs

    def __post_init__(self) -> None:
        lock_arrays(self)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder circRNAs and diseases."""
        binding = sort_pairs(restrict(self.circrna_mirna, rows, None))
        diseases = sort_pairs(restrict(self.mirna_disease, None, columns))
        return type(self)(self.count, binding, diseases)

    def extended(self, size: tuple[int, int], new: Self | None, start: tuple[int, int]) -> Self:
        if new is None:
            return self
        binding = _stacked(self.circrna_mirna, new.circrna_mirna, (start[0], 0))
        diseases = _stacked(self.mirna_disease, new.mirna_disease, (0, start[1]))
        return type(self)(self.count, binding, diseases)

    def checked(self, name: str, size: tuple[int, int]) -> Self:
        binding = checked_pairs("circrna_mirna", self.circrna_mirna, (size[0], self.count))
        diseases = checked_pairs("mirna_disease", self.mirna_disease, (self.count, size[1]))
        return type(self)(self.count, binding, diseases)

    def table(self, size: tuple[int, int]) -> InputTable:
        links = incidence(self.circrna_mirna, (size[0], self.count)).toarray()
        return InputTable("circrna", "links", links, links.sum(axis=1) > 0)

    def hashed(self) -> list[object]:
        return [self.count, self.circrna_mirna, self.mirna_disease]


@dataclass(frozen=True, eq=False)
class LncrnaLinks(StoredInput):
    """Links to ``count`` lncRNAs. miRNAs are numbered as in :class:`MirnaLinks`."""

    count: int
    mirna_lncrna: Pairs
    lncrna_disease: Pairs

    def __post_init__(self) -> None:
        lock_arrays(self)

    def take(self, rows: Ints, columns: Ints) -> Self:
        """Reorder diseases."""
        diseases = sort_pairs(restrict(self.lncrna_disease, None, columns))
        return replace(self, lncrna_disease=diseases)

    def extended(self, size: tuple[int, int], new: Self | None, start: tuple[int, int]) -> Self:
        if new is None:
            return self
        diseases = _stacked(self.lncrna_disease, new.lncrna_disease, (0, start[1]))
        return replace(self, lncrna_disease=diseases)

    def checked(self, name: str, size: tuple[int, int]) -> Self:
        binding = checked_pairs("mirna_lncrna", self.mirna_lncrna, (_ANY_COUNT, self.count))
        diseases = checked_pairs("lncrna_disease", self.lncrna_disease, (self.count, size[1]))
        return type(self)(self.count, binding, diseases)

    def table(self, size: tuple[int, int]) -> InputTable:
        links = incidence(self.lncrna_disease[:, ::-1], (size[1], self.count)).toarray()
        return InputTable("disease", "links", links, links.sum(axis=1) > 0)

    def hashed(self) -> list[object]:
        return [self.count, self.mirna_lncrna, self.lncrna_disease]


def _stacked(old: Pairs, new: Pairs, offset: tuple[int, int]) -> Pairs:
    return np.unique(np.concatenate([old, new + np.array(offset)]), axis=0)


def _as_first_seen(index: Ints) -> tuple[Ints, Ints]:
    """Renumber an index by first appearance, which leaves no trace of an earlier order.

    Returns the old number of each new one, and the new index.
    """
    used, first, inverse = np.unique(index, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return used[order], np.argsort(order)[inverse]
