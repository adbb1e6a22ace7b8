"""Extending a dataset: by further circRNAs and diseases, or by all of a second dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cdabench.arrays import Ints
from cdabench.dataset.dataset import Dataset, External, Origin
from cdabench.dataset.inputs import SIDES
from cdabench.dataset.side import SideInputs
from cdabench.errors import UnsupportedProtocolError
from cdabench.importing.annotation import rna_links
from cdabench.importing.cleaning.draft import Circrna, reported_inputs, texts
from cdabench.importing.compat import rules_of
from cdabench.importing.diseases.semantics import mesh_semantics
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.limits import check_limit
from cdabench.importing.matching.correspondence import (
    Keys,
    column_keys,
    correspond,
    row_keys,
    rules_for,
)
from cdabench.importing.names.circrnas import KeyIndex
from cdabench.importing.reading.listing import Mention
from cdabench.importing.rna_kinds import for_kind
from cdabench.importing.rules import EDITION


def grown(dataset: Dataset, circrnas: Sequence[Circrna], diseases: Sequence[str] = ()) -> Dataset:
    """Append empty rows and columns. A new disease is similar to itself alone.

    The old rows keep their inputs, and the dataset gains no kind of input: whether a circRNA
    has one would otherwise show where it came from.
    """
    height, width = dataset.shape[0] + len(circrnas), dataset.shape[1] + len(diseases)
    check_limit("diseases", width, dataset.name)
    check_limit("circRNA-disease pairs", height * width, dataset.name)
    new = reported_inputs(circrnas, diseases)
    if dataset.origin.annotated:
        new = new.updated(rna_links([circrna.keys for circrna in circrnas], diseases))
    if "catalogues" in dataset.side:
        known, _ = rules_for(dataset, dataset.name).tables
        marks = known.catalogues(circrna.keys for circrna in circrnas)
        new = new.updated(SideInputs(catalogues=marks))
    return replace(
        dataset,
        circrnas=texts([*dataset.circrnas, *(circrna.label for circrna in circrnas)]),
        diseases=texts([*dataset.diseases, *diseases]),
        side=dataset.side.extended((height, width), new),
        circrna_keys=(*row_keys(dataset), *(circrna.keys for circrna in circrnas)),
        disease_keys=(*column_keys(dataset), *((disease_key(disease),) for disease in diseases)),
        file_rows=_positions(dataset.file_rows, height),
        file_columns=_positions(dataset.file_columns, width),
    )


def _positions(old: Ints | None, count: int) -> Ints | None:
    return None if old is None else np.pad(old, (0, count - len(old)), constant_values=-1)


def join(first: Dataset, second: Dataset) -> Dataset:
    """Unite two datasets, for testing on the links that only the second has.

    The first one's rows and columns keep their positions. Semantics are computed anew from
    MeSH, as no shipped matrix covers the diseases of both.
    """
    if first.rna != second.rna:
        raise UnsupportedProtocolError(
            f"{first.name} has {first.kind.plural} and {second.name} has {second.kind.plural}, "
            "so one cannot test the other."
        )
    for part in (first, second):
        if not (all(row_keys(part)) and all(column_keys(part))):
            raise UnsupportedProtocolError(
                f"{part.name} lacks {part.kind.label} or disease names, so it cannot be matched to "
                "another."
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

    known_ends = (links[is_new] < np.array(first.shape)).all(axis=1)
    overlap = {f"shared_{what}": count for what, count in match.shared().items()} | {
        "new_circrnas": len(new_rows),
        "new_diseases": len(new_columns),
        "new_links": int(is_new.sum()),
        "new_links_between_known": int(known_ends.sum()),
    }
    name = f"{first.name}+{second.name}"
    # Synthetic names mean nothing, and the first edition makes no twins or relatives of names.
    editions = (part.origin.edition or EDITION for part in (first, second))
    rules = rules_of(1 if first.synthetic and second.synthetic else max(editions))(name)
    rules = for_kind(rules, first.kind)
    # The new rows bring the second dataset's own inputs with them.
    doubtful = set(second.side.available) - second.side.verified
    side = SideInputs.of(union.side.stored, union.shape, union.side.verified - doubtful)
    twins = None
    if side.host_genes is not None:
        twins = rules.twins(row_keys(union), [[gene] for gene in side.host_genes])
    if not first.synthetic and "semantics" in side:
        semantics = mesh_semantics(union.diseases, rules.thesaurus())
        side = side.updated(SideInputs(semantics=semantics).as_verified())
    joined = replace(
        union,
        name=name,
        links=links,
        side=side,
        pmids=dates(first.pmids, second.pmids),
        years=dates(first.years, second.years),
        cutoff=None,
        synthetic=first.synthetic or second.synthetic,
        card={},
        twins=twins,
        origin=Origin(
            edition=rules.edition,
            unordered=SIDES,
            annotated=first.origin.annotated,
            trusted=first.origin.trusted,
        ),
        external=External(second.name, is_new, overlap),
    )
    return rules.with_relatives(joined, first.twins)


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
