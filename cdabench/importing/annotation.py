"""The links of circRNAs and diseases to miRNAs and lncRNAs, from public tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from cdabench.arrays import Pairs
from cdabench.dataset.inputs import LncrnaLinks, MirnaLinks
from cdabench.dataset.side import SideInputs
from cdabench.importing.diseases.spelling import export_key
from cdabench.importing.download import reference_file
from cdabench.importing.names.circrnas import circrna_key
from cdabench.importing.reading.cells import clean


def rna_links(circrnas: Sequence[Sequence[str]], diseases: Sequence[str]) -> SideInputs:
    """Return the links of circRNAs, given by their keys, and of diseases, given by name.

    miRNAs and lncRNAs are numbered alike for every dataset. Links from circRNAs are starBase's
    binding sites: those that the disease databases list come from the labels' own papers.
    """
    binding = [(circrna_key(name), mirna) for mirna, name in _pairs("mirna_circrna")]
    mirna_disease = [(mirna, export_key(name)) for mirna, name in _pairs("mirna_disease")]
    lncrna_disease = [(lncrna, export_key(name)) for lncrna, name in _pairs("lncrna_disease")]
    mirnas = _numbered([pair[1] for pair in binding] + [pair[0] for pair in mirna_disease])
    lncrnas = _numbered(lncrna for lncrna, _ in lncrna_disease)
    rows = _positions(circrnas)
    columns = _positions([export_key(name)] for name in diseases)
    return SideInputs(
        mirnas=MirnaLinks(
            len(mirnas), _indexed(binding, rows, mirnas), _indexed(mirna_disease, mirnas, columns)
        ),
        lncrnas=LncrnaLinks(
            len(lncrnas),
            _indexed(_pairs("mirna_lncrna"), mirnas, lncrnas),
            _indexed(lncrna_disease, lncrnas, columns),
        ),
    ).as_verified()


def _pairs(key: str) -> list[tuple[str, str]]:
    text = reference_file(key).read_text(encoding="utf-8").casefold()
    cells = (line.partition("\t") for line in text.splitlines())
    return [(clean(left), clean(right)) for left, _, right in cells if right]


def _numbered(names: Iterable[str]) -> dict[str, list[int]]:
    return _positions([name] for name in sorted(set(names)))


def _positions(entries: Iterable[Sequence[str]]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for index, keys in enumerate(entries):
        for key in keys:
            positions[key].append(index)
    return positions


def _indexed(
    pairs: Iterable[tuple[str, str]], left: dict[str, list[int]], right: dict[str, list[int]]
) -> Pairs:
    found = {(i, j) for a, b in pairs for i in left.get(a, ()) for j in right.get(b, ())}
    return np.array(sorted(found), dtype=np.int64).reshape(-1, 2)
