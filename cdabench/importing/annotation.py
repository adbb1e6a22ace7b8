"""What sources other than the disease databases say: probes, miRNAs and lncRNAs."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cdabench.arrays import Pairs
from cdabench.dataset.side import LncrnaLinks, MirnaLinks
from cdabench.importing.diseases.spelling import disease_key
from cdabench.importing.names.circrnas import circrna_key
from cdabench.importing.reading.cells import clean
from cdabench.importing.references import reference_file


@dataclass(frozen=True)
class Probes:
    """The Arraystar annotation: circBase ids by probe, and host genes by either id."""

    ids: dict[str, str]
    genes: dict[str, str]


def load_probes() -> Probes:
    """Read the Arraystar annotation."""
    probes = Probes({}, {})
    with reference_file("arraystar").open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            probe, circbase = row["circRNA"].casefold(), clean(row["Alias"])
            if circbase:
                probes.ids[probe] = circbase
            if gene := clean(row["GeneSymbol"]).upper():
                probes.genes.update(dict.fromkeys(filter(None, (probe, circbase)), gene))
    return probes


def rna_links(
    circrnas: Sequence[Sequence[str]], diseases: Sequence[str]
) -> tuple[MirnaLinks, LncrnaLinks]:
    """Return the links of circRNAs, given by their keys, and of diseases, given by name.

    miRNAs and lncRNAs are numbered alike for every dataset. Links from circRNAs are starBase's
    binding sites: those that the disease databases list come from the labels' own papers.
    """
    binding, mirna_disease, mirna_lncrna, lncrna_disease = map(
        _pairs, ("mirna_circrna", "mirna_disease", "mirna_lncrna", "lncrna_disease")
    )
    mirnas = _numbered(each for each, _ in (*binding, *mirna_disease))
    lncrnas = _numbered(each for each, _ in lncrna_disease)
    rows = _positions(circrnas)
    columns = _positions([disease_key(name, 1)] for name in diseases)
    of_diseases = [
        _indexed(((each, disease_key(name, 1)) for each, name in pairs), numbers, columns)
        for pairs, numbers in ((mirna_disease, mirnas), (lncrna_disease, lncrnas))
    ]
    bound = _indexed(((circrna_key(name), each) for each, name in binding), rows, mirnas)
    return (
        MirnaLinks(len(mirnas), bound, of_diseases[0]),
        LncrnaLinks(len(lncrnas), _indexed(mirna_lncrna, mirnas, lncrnas), of_diseases[1]),
    )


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
