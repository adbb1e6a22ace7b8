"""The evidence that is read from other sources than the links: on host genes, and on miRNAs."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cdabench import Floats, Ints, MirnaLinks, PairTable, SideInputs, incidence
from cdabench_plugins.circrank.evidence import Evidence, Words, centred, without_empty_rows

SPREAD = 0.3
"""The standard deviation of each kind, which is about that of the links' evidence."""


class GeneKnowledge:
    """Compares a host gene with those of the training links. It reads links for nothing else."""

    def __init__(
        self, side: SideInputs, genes: Sequence[str], degree: Ints, popularity: Floats
    ) -> None:
        self._side, self._genes, self._degree, self._popularity = side, genes, degree, popularity

    def evidence(self) -> Iterator[Evidence]:
        """Yield each kind, if the inputs are there and know the gene of some link."""
        found = {k: v for k, v in self._side.more.items() if isinstance(v, PairTable)}
        if not any(self._degree[table.known].any() for table in found.values()):
            return
        yield self._literature(found["disgenet_2016"], found["disgenet_organ_2016"])
        yield self._expression(found["gtex_2015"])
        yield self._high_genes(found["archs4_2020"])
        yield self._tumours(found["tcga_2019"])

    def _literature(self, named: PairTable, organ: PairTable) -> Evidence:
        def words(gene: str, at: tuple[int, int], in_favour: bool) -> str:
            ties = ["this disease"] * bool(named.distinct[at]) + [organ.about[at[1]]] * bool(
                organ.distinct[at]
            )
            if not ties:
                return "" if in_favour else f"DisGeNET (2016) does not tie {gene} to this disease"
            rest = "" if in_favour else ", but more to others"
            return f"DisGeNET (2016) ties {gene} to {' and to '.join(ties)}{rest}"

        counts = np.log1p(named.distinct) + np.log1p(organ.distinct)
        return self._standardised(self._excess(counts, named), named, words)

    def _expression(self, table: PairTable) -> Evidence:
        def words(gene: str, at: tuple[int, int], in_favour: bool) -> str:
            if not table.distinct[at]:  # GTEx lacks the gene.
                return ""
            level, how = 2 ** table.distinct.item(at), "high" if in_favour else "low"
            where = f"at {level:.2f} times its mean level in {table.about[at[1]]}"
            return f"GTEx (2015) has {gene} {where}, which is {how} for a host gene"

        return self._standardised(table.distinct, table, words)

    def _high_genes(self, table: PairTable) -> Evidence:
        def words(gene: str, at: tuple[int, int], in_favour: bool) -> str:
            tissues = f"tissue of the {table.about[at[1]]}"
            if not (table.distinct[at] if in_favour else table.distinct[at[0]].any()):
                return ""
            where = f"in {tissues}" if in_favour else f"elsewhere more than in {tissues}"
            return f"ARCHS4 (2020) finds {gene} highly expressed {where}"

        return self._standardised(self._excess(table.distinct, table), table, words)

    def _tumours(self, table: PairTable) -> Evidence:
        def words(gene: str, at: tuple[int, int], in_favour: bool) -> str:
            change, tumours = table.distinct.item(at), table.about[at[1]]
            if not change:
                return (
                    ""
                    if in_favour
                    else f"TCGA (2019) lists no change of {gene} in {tumours} tumours"
                )
            how = f"{2 ** abs(change):.1f}-fold {'up' if change > 0 else 'down'}"
            rest = "" if in_favour else ", but more changed in others"
            return f"TCGA (2019) has {gene} {how} in {tumours} tumours{rest}"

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
        self, values: Floats, table: PairTable, say: Callable[[str, tuple[int, int], bool], str]
    ) -> Evidence:
        """An unknown gene has no evidence, and nor has a disease of which no gene has any."""
        shares = self._shares(table)
        scaled = centred(values - shares @ values, self._popularity)
        scaled[0] = 0
        scaled *= values.any(axis=0) * np.float32(
            SPREAD / (np.sqrt(shares @ scaled**2 @ self._popularity) + 1e-6)
        )

        def words(row: int, column: int, in_favour: bool) -> Words:
            text = say(self._genes[row], (table.group.item(row), column), in_favour)
            return (text, ()) if text else None

        return Evidence(scaled, table.group, words)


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
        return f"{count} of its miRNAs are linked to this disease, {than} than expected", ()

    return Evidence(table, group, words)
