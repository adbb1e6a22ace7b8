"""Appending circRNAs and diseases to a dataset, with every side input extended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cdabench.arrays import Bools, Ints, Pairs, Texts
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.side import Names, SideInputs
from cdabench.errors import UnsupportedProtocolError
from cdabench.importing.cleaning.draft import Circrna, model_name, texts
from cdabench.importing.diseases.semantics import mesh_semantics
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.limits import check_limit
from cdabench.importing.matching.correspondence import Keys, column_keys, correspond, row_keys
from cdabench.importing.names.circrnas import KeyIndex
from cdabench.importing.names.identities import possible_twins
from cdabench.importing.reading.listing import Mention


def grown(dataset: Dataset, circrnas: Sequence[Circrna], diseases: Sequence[str] = ()) -> Dataset:
    """Append empty rows and columns. A new disease is similar to itself alone.

    The old rows keep their inputs, and the dataset gains no kind of input: whether a circRNA
    has one would otherwise show where it came from.
    """
    height, width = dataset.shape[0] + len(circrnas), dataset.shape[1] + len(diseases)
    check_limit("diseases", width, dataset.name)
    check_limit("circRNA-disease pairs", height * width, dataset.name)
    side = dataset.side
    semantics = None
    if side.semantics is not None:
        semantics = np.eye(width)
        semantics[: dataset.shape[1], : dataset.shape[1]] = side.semantics
    side = replace(
        _with_rna_links(dataset, circrnas, diseases),
        semantics=semantics,
        more={name: each.padded((height, width)) for name, each in side.more.items()},
        names=side.names
        and Names(
            texts([*side.names.circrnas, *(model_name(each.first.circrna) for each in circrnas)]),
            texts([*side.names.diseases, *(each.casefold() for each in diseases)]),
        ),
        host_genes=_appended(side.host_genes, [each.first.host_gene for each in circrnas]),
        sequences=_appended(side.sequences, [each.first.sequence for each in circrnas]),
    )
    return replace(
        dataset,
        circrnas=texts([*dataset.circrnas, *(each.label for each in circrnas)]),
        diseases=texts([*dataset.diseases, *diseases]),
        side=side,
        circrna_keys=(*row_keys(dataset), *(each.keys for each in circrnas)),
        disease_keys=(*column_keys(dataset), *((disease_key(each),) for each in diseases)),
        file_rows=_positions(dataset.file_rows, height),
        file_columns=_positions(dataset.file_columns, width),
    )


def _with_rna_links(
    dataset: Dataset, circrnas: Sequence[Circrna], diseases: Sequence[str]
) -> SideInputs:
    side, (height, width) = dataset.side, dataset.shape
    if not (dataset.card.get("annotated") and side.mirnas and side.lncrnas):
        return side
    from cdabench.importing.annotation import rna_links

    mirnas, lncrnas = rna_links([each.keys for each in circrnas], diseases)
    return replace(
        side,
        mirnas=replace(
            mirnas,
            circrna_mirna=_stacked(side.mirnas.circrna_mirna, mirnas.circrna_mirna, (height, 0)),
            mirna_disease=_stacked(side.mirnas.mirna_disease, mirnas.mirna_disease, (0, width)),
        ),
        lncrnas=replace(
            lncrnas,
            lncrna_disease=_stacked(
                side.lncrnas.lncrna_disease, lncrnas.lncrna_disease, (0, width)
            ),
        ),
    )


def _stacked(old: Pairs, new: Pairs, offset: tuple[int, int]) -> Pairs:
    return np.unique(np.concatenate([old, new + np.array(offset)]), axis=0)


def _appended(old: Texts | None, new: list[str]) -> Texts | None:
    return None if old is None else texts([*old, *new])


def _positions(old: Ints | None, count: int) -> Ints | None:
    return None if old is None else np.concatenate([old, np.arange(len(old), count)])


@dataclass(frozen=True, eq=False)
class Joined:
    """``is_new`` marks the links that only the second dataset has."""

    dataset: Dataset
    is_new: Bools
    overlap: dict[str, int]


def join(first: Dataset, second: Dataset) -> Joined:
    """Unite two datasets. The first one's rows and columns keep their positions.

    Semantics are computed anew from MeSH, as no shipped matrix covers the diseases of both.
    """
    for each in (first, second):
        if not (all(row_keys(each)) and all(column_keys(each))):
            raise UnsupportedProtocolError(
                f"{each.name} lacks circRNA or disease names, so it cannot be matched to another."
            )
    match = correspond(second, first)
    rows, new_rows = _place(match.rows, row_keys(second), first.shape[0])
    columns, new_columns = _place(match.columns, column_keys(second), first.shape[1])
    union = grown(first, _circrnas(second, new_rows), second.diseases[new_columns].tolist())
    unseen = ~match.linked(second.links)
    added = np.column_stack([rows[second.links[unseen, 0]], columns[second.links[unseen, 1]]])
    links, origin = np.unique(np.concatenate([first.links, added]), axis=0, return_index=True)
    is_new = origin >= len(first.links)

    def dates(own: Ints | None, other: Ints | None) -> Ints | None:
        if own is None and other is None:
            return None
        own = np.zeros(len(first.links), dtype=int) if own is None else own
        other = np.zeros(len(second.links), dtype=int) if other is None else other
        return np.concatenate([own, other[unseen]])[origin]

    side, edition = union.side, max(each.card.get("edition", 1) for each in (first, second))
    twins = None
    if edition > 1 and side.host_genes is not None:
        twins = possible_twins(row_keys(union), [[gene] for gene in side.host_genes])
    if not first.synthetic and side.semantics is not None:
        semantics = mesh_semantics(union.diseases, edition)
        side = side if semantics is None else replace(side, semantics=semantics)
    dataset = replace(
        union,
        name=f"{first.name}+{second.name}",
        links=links,
        side=side,
        pmids=dates(first.pmids, second.pmids),
        years=dates(first.years, second.years),
        cutoff=None,
        synthetic=first.synthetic or second.synthetic,
        card={"annotated": first.card.get("annotated", False), "edition": edition},
        twins=twins,
    )
    known_ends = (links[is_new] < np.array(first.shape)).all(axis=1)
    overlap = {f"shared_{what}": count for what, count in match.shared().items()} | {
        "new_circrnas": len(new_rows),
        "new_diseases": len(new_columns),
        "new_links": int(is_new.sum()),
        "new_links_between_known": int(known_ends.sum()),
    }
    return Joined(dataset, is_new, overlap)


def _place(matched: Ints, keys: Keys, start: int) -> tuple[Ints, list[int]]:
    """Number the unmatched from ``start``. Aliases of each other get one number."""
    positions, index = matched.copy(), KeyIndex([])
    new: list[int] = []
    for at in np.flatnonzero(matched < 0).tolist():
        if not (found := index.find(keys[at])):
            found = [index.add(keys[at])]
            new.append(at)
        positions[at] = start + found[0]
    return positions, new


def _circrnas(dataset: Dataset, rows: list[int]) -> list[Circrna]:
    side, keys = dataset.side, row_keys(dataset)
    names = side.names.circrnas if side.names else dataset.circrnas
    return [
        Circrna(
            dataset.circrnas[row],
            keys[row],
            Mention(
                names[row],
                host_gene="" if side.host_genes is None else side.host_genes[row],
                sequence="" if side.sequences is None else side.sequences[row],
            ),
        )
        for row in rows
    ]
