"""Side inputs from files other than the one that holds the links."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from cdabench.arrays import Floats
from cdabench.data.annotation import Probes
from cdabench.data.cleaning.draft import Circrna, Draft
from cdabench.data.names.circrnas import alias_keys, circbase_id
from cdabench.data.names.diseases import disease_key
from cdabench.data.names.index import KeyIndex
from cdabench.data.reading.binary import read_array
from cdabench.data.reading.cells import clean
from cdabench.data.reading.options import ReadOptions
from cdabench.data.reading.similarity import read_similarity
from cdabench.errors import DataError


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
