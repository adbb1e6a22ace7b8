"""Appending circRNAs and diseases to a dataset, with every side input extended."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cdabench.arrays import Ints, Pairs, Texts
from cdabench.data.cleaning.draft import Circrna, model_name, texts
from cdabench.data.dataset import Dataset
from cdabench.data.limits import check_limit
from cdabench.data.matching.correspondence import column_keys, row_keys
from cdabench.data.names.diseases import disease_key
from cdabench.data.side import Names, SideInputs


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
    from cdabench.data.annotation import rna_links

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
