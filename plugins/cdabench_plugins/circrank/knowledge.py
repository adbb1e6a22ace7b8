"""The evidence that is read from other sources than the links: screens, host genes and miRNAs."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cdabench import Floats, Ints, MirnaLinks, PairTable, ScreenTable, SideInputs, Texts, incidence
from cdabench_plugins.circrank.evidence import Evidence, Fact, Words, centred, without_empty_rows

SPREAD = 0.3
"""The standard deviation of each kind, which is about that of the links' evidence."""
NOTABLE = 1.5
"""A level of expression is called high or low only if it differs from the mean by this factor."""


class GeneKnowledge:
    """Compares a host gene with those of the training links. It reads links for nothing else."""

    def __init__(
        self, side: SideInputs, genes: Sequence[str], degree: Ints, popularity: Floats
    ) -> None:
        self._side, self._genes, self._degree, self._popularity = side, genes, degree, popularity

    def evidence(self) -> Iterator[Evidence]:
        """Yield each kind, if the inputs are there and know the gene of some link."""
        found = {k: v for k, v in self._side.more.items() if isinstance(v, PairTable)}
        screens = found.pop("screens", None)
        if isinstance(screens, ScreenTable) and screens.distinct.any():
            yield self._screens(screens)
        if not any(self._degree[table.known].any() for table in found.values()):
            return
        yield self._literature(found["disgenet_2016"], found["disgenet_organ_2016"])
        yield self._expression(found["gtex_2015"])
        yield self._high_genes(found["archs4_2020"])
        yield self._tumours(found["tcga_2019"], found["disgenet_organ_2016"].about)

    def _screens(self, table: ScreenTable) -> Evidence:
        def words(row: int, column: int, in_favour: bool) -> Words:
            if not (in_favour and (sources := table.sources(row, column))):
                return None
            is_own = table.distinct[table.group[row], column] > 1 or not self._genes[row]
            found = "it" if is_own else f"another circRNA of {self._genes[row]}"
            where = f"{table.about[column]} ({', '.join(sources)})"
            return Fact(f"an earlier screen found {found} changed in {where}")

        return self._standardised(table.distinct, table, words)

    def _literature(self, named: PairTable, organ: PairTable) -> Evidence:
        def words(row: int, column: int, in_favour: bool) -> Words:
            gene = self._genes[row]
            ties = []
            if _value(named, row, column):
                ties.append("this disease")
            if _value(organ, row, column):
                ties.append(organ.about[column])
            if ties and in_favour:
                return Fact(f"DisGeNET (2016) ties {gene} to {' and to '.join(ties)}")
            if not (ties or in_favour):
                return Fact(f"DisGeNET (2016) does not tie {gene} to this disease")
            return None

        counts = np.log1p(named.distinct) + np.log1p(organ.distinct)
        return self._standardised(self._excess(counts, named), named, words)

    def _expression(self, table: PairTable) -> Evidence:
        def words(row: int, column: int, in_favour: bool) -> Words:
            level = 2 ** _value(table, row, column)
            if (level if in_favour else 1 / level) < NOTABLE:
                return None
            return Fact(
                f"GTEx (2015) has {self._genes[row]} {'high' if in_favour else 'low'} in normal "
                f"{table.about[column]}, at {level:.2f} times its mean over tissues"
            )

        return self._standardised(table.distinct, table, words)

    def _high_genes(self, table: PairTable) -> Evidence:
        def words(row: int, column: int, in_favour: bool) -> Words:
            if not (in_favour and _value(table, row, column)):
                return None
            tissue = f"tissue of the {table.about[column]}"
            return Fact(f"ARCHS4 (2020) finds {self._genes[row]} highly expressed in {tissue}")

        return self._standardised(self._excess(table.distinct, table), table, words)

    def _tumours(self, table: PairTable, sites: Texts) -> Evidence:
        def words(row: int, column: int, in_favour: bool) -> Words:
            gene, change = self._genes[row], _value(table, row, column)
            tumours = f"{sites[column]} ({table.about[column]})"
            if change and in_favour:
                how = f"{2 ** abs(change):.1f}-fold {'up' if change > 0 else 'down'}"
                text = f"TCGA (2019) has the gene {gene} {how} in {tumours}"
                return Fact(text, direction=1 if change > 0 else -1)
            if table.about[column] and not (change or in_favour):
                return Fact(f"TCGA (2019) lists no change of {gene} in {tumours}")
            return None

        # A rise counts twice as much as a fall.
        sizes = np.abs(table.distinct) + np.maximum(table.distinct, 0)
        return self._standardised(self._excess(sizes, table), table, words)

    def _shares(self, table: PairTable) -> Floats:
        """Each gene's share of the training links whose gene is known."""
        links = np.bincount(table.group, self._degree * table.known, len(table.distinct))
        return np.asarray(links / links.sum(), dtype=np.float32)

    def _excess(self, counts: Floats, table: PairTable) -> Floats:
        """Return the counts beyond those expected of the disease, and of a gene with so many."""
        usual = self._shares(table) @ counts
        expected = np.outer(counts @ self._popularity, usual / (usual @ self._popularity + 1e-9))
        excess: Floats = (counts - expected) / np.sqrt(usual + 0.02)
        return excess

    def _standardised(
        self, values: Floats, table: PairTable, words: Callable[[int, int, bool], Words]
    ) -> Evidence:
        """An unknown gene has no evidence, and nor has a disease of which no gene has any."""
        shares = self._shares(table)
        scaled = centred(values - shares @ values, self._popularity)
        scaled[0] = 0
        scaled *= values.any(axis=0) * np.float32(
            SPREAD / (np.sqrt(shares @ scaled**2 @ self._popularity) + 1e-6)
        )
        return Evidence(scaled, table.group, words)


def _value(table: PairTable, row: int, column: int) -> float:
    return float(table.distinct[table.group[row], column])


def mirna_paths(mirnas: MirnaLinks, height: int, popularity: Floats) -> Evidence:
    """The log of paths over those expected from the two ends' numbers of paths."""
    binding = incidence(mirnas.circrna_mirna, (height, mirnas.count)).astype(np.float32)
    diseases = incidence(mirnas.mirna_disease, (mirnas.count, len(popularity))).astype(np.float32)
    binding, group = without_empty_rows(binding)
    paths = binding @ diseases.toarray()
    expected = np.outer(paths.sum(axis=1), paths.sum(axis=0) / max(paths.sum(), 1))
    table = centred(np.log((1 + paths) / (1 + expected)), popularity)

    def words(row: int, column: int, in_favour: bool) -> Words:
        count = round(paths[group[row], column])
        if in_favour and not count:
            return None
        than = "more" if in_favour else "fewer"
        return Fact(f"{count} of its miRNAs are linked to this disease, {than} than expected")

    return Evidence(table, group, words)
