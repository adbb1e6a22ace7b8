"""The union of two datasets, for testing on the links that only the second has."""

from dataclasses import dataclass, replace

import numpy as np

from cdabench.arrays import Bools, Ints
from cdabench.data.cleaning.draft import Circrna
from cdabench.data.dataset import Dataset
from cdabench.data.matching.correspondence import Keys, column_keys, correspond, row_keys
from cdabench.data.matching.extension import grown
from cdabench.data.mesh.semantics import mesh_semantics
from cdabench.data.names.index import KeyIndex
from cdabench.data.names.twins import possible_twins
from cdabench.data.reading.listing import Mention
from cdabench.errors import UnsupportedProtocolError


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
