"""A dataset in the file's own order, and its canonical form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cdabench.arrays import Ints, Pairs, Texts, pair_order, renumber
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import SIDES, Names
from cdabench.dataset.side import SideInputs
from cdabench.importing.names.circrnas import KeyIndex, alias_keys, split_aliases
from cdabench.importing.reading.binary import read_array
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.listing import Mention
from cdabench.rna import RnaKind


class Circrna(NamedTuple):
    """One row. All that a model may see of it comes from its ``first`` report.

    Were gaps filled from later reports, having a host gene would hint at having more links.
    """

    label: str
    keys: tuple[str, ...]
    first: Mention


class Places(NamedTuple):
    """The first position of each row, or each column, among the ``total`` that a file has."""

    first: Ints
    total: int

    @classmethod
    def of(cls, merged: Ints, positions: Ints, total: int) -> Places:
        """Take the lowest of the ``positions`` that were ``merged`` into each row."""
        first = np.full(merged.max() + 1, total)
        np.minimum.at(first, merged, positions)
        return cls(first, total)


@dataclass(frozen=True)
class Draft:
    """Rows and columns as the file has them; ``None`` where it gives no names.

    ``dates`` holds each link's year and PMID, and ``twins`` rows that may be one molecule.
    A list of pairs has ``record_rows`` and ``record_columns``, the cell of each of its records.
    ``places`` has each side whose order is known, as a matrix or a file of names gives it.
    """

    shape: tuple[int, int]
    circrnas: list[Circrna] | None
    diseases: list[str] | None
    links: Pairs
    dates: Ints
    cleaning: dict[str, Any]
    disease_keys: list[tuple[str, ...]] | None
    twins: Pairs | None = None
    record_rows: Sequence[int] = ()
    record_columns: Sequence[int] = ()
    places: Mapping[str, Places] = field(default_factory=dict)

    def place(self, axis: int) -> Places:
        """Return the positions of the rows or the columns. Without an order, they are its own."""
        size = self.shape[axis]
        return self.places.get(SIDES[axis], Places(np.arange(size), size))


def texts(values: list[str]) -> Texts:
    """Return strings as the array type that datasets hold."""
    return np.array(values, dtype=object)


def earliest(records: list[Mention]) -> Mention:
    """Return the first report. Ties are broken without regard to row order or letter case."""

    def rank(record: Mention) -> tuple[object, ...]:
        names = record.circrna.casefold(), record.aliases.casefold()
        return record.date, names, not record.host_gene, record.host_gene, record.sequence, record

    return records[0] if len(records) == 1 else min(records, key=rank)


def reported_inputs(circrnas: Sequence[Circrna], diseases: Sequence[str]) -> SideInputs:
    """Return the names, host genes and sequences of the first reports.

    The one name that a model sees of a circRNA is the first in its cell, in lower case.
    """
    firsts = [circrna.first for circrna in circrnas]
    names = [split_aliases(first.circrna)[0].casefold() for first in firsts]
    return SideInputs(
        names=Names(texts(names), texts([disease.casefold() for disease in diseases])),
        host_genes=texts([first.host_gene for first in firsts]),
        sequences=texts([first.sequence for first in firsts]),
    )


def own_inputs(draft: Draft) -> SideInputs:
    """Return the side inputs that the draft holds, in its order."""
    side = reported_inputs(draft.circrnas or (), draft.diseases or ())
    present = [name for name in side.available if side[name].known.any()]
    return side.select(present if draft.diseases else set(present) - {"names"})


def finish(name: str, draft: Draft, side: SideInputs, kind: RnaKind, **fields: Any) -> Dataset:
    """Put the draft and its side inputs in canonical order."""
    rows, columns = _canonical_order(draft)
    links = renumber(draft.links, rows, columns)
    order = pair_order(links)
    years, pmids = draft.dates[order].T
    circrnas, diseases = draft.circrnas, draft.diseases
    return Dataset(
        name=name,
        circrnas=texts([circrnas[i].label if circrnas else f"{kind.label} #{i + 1}" for i in rows]),
        diseases=texts([diseases[i] if diseases else f"disease #{i + 1}" for i in columns]),
        links=links[order],
        side=side.take(rows, columns),
        pmids=pmids if pmids.any() else None,
        years=years if years.any() else None,
        circrna_keys=tuple(circrnas[i].keys if circrnas else () for i in rows),
        disease_keys=tuple(draft.disease_keys[i] if draft.disease_keys else () for i in columns),
        twins=None if draft.twins is None else np.argsort(rows)[draft.twins],
        file_rows=draft.place(0).first[rows],
        file_columns=draft.place(1).first[columns],
        rna=kind.name,
        **fields,
    )


def _canonical_order(draft: Draft) -> tuple[Ints, Ints]:
    """Sort by name. Without names, sort by links, so that shuffling rows still changes nothing."""
    links, (height, width) = draft.links, draft.shape
    row_keys: list[Any] = []
    if draft.circrnas:
        row_keys = [(circrna.label.casefold(), circrna.keys) for circrna in draft.circrnas]
    if draft.diseases:
        columns = _order([disease.casefold() for disease in draft.diseases])
    else:
        degrees = np.bincount(links[:, 0], minlength=height)
        marks = np.argsort(_order(row_keys)) if row_keys else degrees
        columns = _order(_neighbours(links[:, ::-1], marks, width))
    return _order(row_keys or _neighbours(links, np.argsort(columns), height)), columns


def _neighbours(links: Pairs, marks: Ints, count: int) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in range(count)]
    for node, mark in zip(links[:, 0].tolist(), marks[links[:, 1]].tolist(), strict=True):
        found[node].append(mark)
    return [sorted(marked) for marked in found]


def _order(keys: list[Any]) -> Ints:
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)


def with_sequences(draft: Draft, path: Path) -> Draft:
    """Add the sequences of a MATLAB cell array of names and sequences."""
    _, cells = read_array(path, None, lambda array: array.dtype == object, "sequences")
    table = {clean(str(name)).casefold(): str(bases) for name, bases in cells}
    index, sequences = KeyIndex(map(alias_keys, table)), list(table.values())
    circrnas = []
    for circrna in draft.circrnas or ():
        found = [sequences[at] for at in index.find(alias_keys(circrna.label))]
        bases = table.get(circrna.label.casefold()) or next(iter(found), "")
        circrnas.append(circrna._replace(first=circrna.first._replace(sequence=bases.upper())))
    return replace(draft, circrnas=circrnas or None)
