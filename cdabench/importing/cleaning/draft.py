"""A dataset in the file's own order, and its canonical form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cdabench.arrays import Floats, Ints, Pairs, Texts, pair_order, renumber
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import Names, SideInputs
from cdabench.errors import DataError
from cdabench.importing.annotation import Probes
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.names.circrnas import KeyIndex, alias_keys, circbase_id, split_aliases
from cdabench.importing.reading.binary import read_array
from cdabench.importing.reading.cells import clean
from cdabench.importing.reading.features import read_similarity
from cdabench.importing.reading.listing import Mention
from cdabench.importing.reading.options import ReadOptions


class Circrna(NamedTuple):
    """One row. All that a model may see of it comes from its ``first`` report.

    Were gaps filled from later reports, having a host gene would hint at having more links.
    """

    label: str
    keys: tuple[str, ...]
    first: Mention


@dataclass(frozen=True)
class Draft:
    """Rows and columns as the file has them; ``None`` where it gives no names.

    ``dates`` holds each link's year and PMID, and ``twins`` rows that may be one molecule.
    A list of pairs has ``record_rows``, the row of each of its records.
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


def texts(values: list[str]) -> Texts:
    """Return strings as the array type that datasets hold."""
    return np.array(values, dtype=object)


def model_name(cell: str) -> str:
    """The one name that a model sees: a cell's first, in lower case."""
    return split_aliases(cell)[0].casefold()


def earliest(records: list[Mention]) -> Mention:
    """Return the first report. Ties are broken without regard to row order or letter case."""

    def rank(record: Mention) -> tuple[object, ...]:
        names = record.circrna.casefold(), record.aliases.casefold()
        return record.date, names, not record.host_gene, record.host_gene, record.sequence, record

    return records[0] if len(records) == 1 else min(records, key=rank)


def own_inputs(draft: Draft) -> SideInputs:
    """Return the side inputs that the draft holds, in its order."""
    if draft.circrnas is None:
        return SideInputs()
    firsts = [each.first for each in draft.circrnas]
    genes, sequences = [each.host_gene for each in firsts], [each.sequence for each in firsts]
    names = None
    if draft.diseases:
        names = Names(
            texts([model_name(each.circrna) for each in firsts]),
            texts([each.casefold() for each in draft.diseases]),
        )
    return SideInputs(
        names=names,
        host_genes=texts(genes) if any(genes) else None,
        sequences=texts(sequences) if any(sequences) else None,
    )


def finish(name: str, draft: Draft, side: SideInputs, **fields: Any) -> Dataset:
    """Put the draft and its side inputs in canonical order."""
    rows, columns = _canonical_order(draft)
    links = renumber(draft.links, rows, columns)
    order = pair_order(links)
    years, pmids = (each if each.any() else None for each in draft.dates[order].T.copy())
    circrnas, diseases = draft.circrnas, draft.diseases
    return Dataset(
        name=name,
        circrnas=texts([circrnas[i].label if circrnas else f"circRNA #{i + 1}" for i in rows]),
        diseases=texts([diseases[i] if diseases else f"disease #{i + 1}" for i in columns]),
        links=links[order],
        side=side.take(rows, columns),
        pmids=pmids,
        years=years,
        circrna_keys=tuple(circrnas[i].keys if circrnas else () for i in rows),
        disease_keys=tuple(draft.disease_keys[i] if draft.disease_keys else () for i in columns),
        twins=None if draft.twins is None else np.argsort(rows)[draft.twins],
        file_rows=rows,
        file_columns=columns,
        **fields,
    )


def _canonical_order(draft: Draft) -> tuple[Ints, Ints]:
    """Sort by name. Without names, sort by links, so that shuffling rows still changes nothing."""
    links, (height, width) = draft.links, draft.shape
    row_keys: list[Any] = []
    if draft.circrnas:
        row_keys = [(each.label.casefold(), each.keys) for each in draft.circrnas]
    if draft.diseases:
        columns = _order([each.casefold() for each in draft.diseases])
    else:
        degrees = np.bincount(links[:, 0], minlength=height)
        marks = np.argsort(_order(row_keys)) if row_keys else degrees
        columns = _order(_neighbours(links[:, ::-1], marks, width))
    return _order(row_keys or _neighbours(links, np.argsort(columns), height)), columns


def _neighbours(links: Pairs, marks: Ints, count: int) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in range(count)]
    for node, mark in zip(links[:, 0].tolist(), marks[links[:, 1]].tolist(), strict=True):
        found[node].append(mark)
    return [sorted(each) for each in found]


def _order(keys: list[Any]) -> Ints:
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)


def first_keys(circrna: Circrna) -> tuple[str, ...]:
    """The keys of a circRNA's first report. Side inputs are looked up by no later alias."""
    first = circrna.first
    return (
        (first.identity,)
        if circbase_id([first.identity])
        else alias_keys(first.circrna, first.aliases)
    )


def with_probes(draft: Draft, probes: Probes) -> Draft:
    """In edition 1, add a circRNA's Arraystar id to its keys,
    and its host gene where none was reported."""
    by_id = {identity: probe for probe, identity in probes.ids.items()}
    circrnas = []
    for each in draft.circrnas or ():
        genes = (probes.genes.get(key, "") for key in first_keys(each))
        first = each.first._replace(host_gene=each.first.host_gene or next(filter(None, genes), ""))
        keys = tuple(dict.fromkeys([*each.keys, *(by_id[k] for k in each.keys if k in by_id)]))
        circrnas.append(Circrna(each.label, keys, first))
    return replace(draft, circrnas=circrnas or None)


def with_sequences(draft: Draft, path: Path) -> Draft:
    """Add the sequences of a MATLAB cell array of names and sequences."""
    _, cells = read_array(path, None, lambda array: array.dtype == object, "sequences")
    table = {clean(str(name)).casefold(): str(bases) for name, bases in cells}
    index, sequences = KeyIndex(map(alias_keys, table)), list(table.values())
    circrnas = []
    for each in draft.circrnas or ():
        found = [sequences[at] for at in index.find(alias_keys(each.label))]
        bases = table.get(each.label.casefold()) or next(iter(found), "")
        circrnas.append(each._replace(first=each.first._replace(sequence=bases.upper())))
    return replace(draft, circrnas=circrnas or None)


def supplied_similarity(
    path: Path, options: ReadOptions, draft: Draft, order: Callable[[int], list[str] | None]
) -> Floats:
    """Read a similarity in the draft's order of diseases.

    ``order(count)`` names the rows of one that has no names; ``None`` means the draft's order.
    """
    values, names = read_similarity(path, options)
    names = names if names and draft.diseases else order(len(values))
    if names and draft.diseases:
        positions = _positions(names, draft.diseases, path.name)
        values = values[np.ix_(positions, positions)]
    elif len(values) != draft.shape[1]:
        raise DataError(
            f"{path.name} compares {len(values)} diseases, but the matrix has {draft.shape[1]}."
        )
    return values


def _positions(names: list[str], diseases: list[str], file: str) -> list[int]:
    exact = {name.casefold(): at for at, name in enumerate(names)}
    keyed = {disease_key(name): exact[name] for name in sorted(exact)}
    found = [exact.get(each.casefold(), keyed.get(disease_key(each), -1)) for each in diseases]
    if absent := [name for name, at in zip(diseases, found, strict=True) if at < 0]:
        raise DataError(f"{file} lacks {len(absent)} of the diseases, such as {min(absent)!r}.")
    return found
