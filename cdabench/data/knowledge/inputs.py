"""The knowledge as inputs. Each is made from host genes and names of diseases, never from links."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from cdabench.arrays import Floats, Ints, incidence
from cdabench.data.inputs.table import InputTable, PairTable
from cdabench.data.knowledge.organs import organs, place_of
from cdabench.data.knowledge.tables import load_knowledge
from cdabench.data.mesh.thesaurus import load_thesaurus


class KnowledgeInputs:
    """Has a method for each name of ``KNOWLEDGE``."""

    def __init__(self, host_genes: Iterable[str], diseases: Iterable[str]) -> None:
        self._genes, mesh = host_genes, load_thesaurus()
        self._places = [place_of(name, mesh) for name in diseases]
        self._organ = np.array([place.organ for place in self._places])
        self._tumour = np.array([place.tumour for place in self._places])

    def organs(self) -> InputTable:
        """Whether each disease is a tumour, and which organ it is of."""
        values = np.column_stack([self._tumour, self._organ[:, None] == np.arange(len(organs()))])
        known = np.array([bool(place.nodes) for place in self._places]) | values.any(axis=1)
        names = ("tumour", *(organ.name for organ in organs()))
        return InputTable("disease", "links", values.astype(float), known, names)

    def disgenet_2016(self) -> PairTable:
        """The number of the gene's terms that are the disease or a kind of it."""
        below = defaultdict(list)
        for term, (nodes, _, _) in enumerate(load_knowledge().terms):
            for node in nodes:
                below[node].append(term)
        own = [place.nodes[0] if place.nodes else "" for place in self._places]
        return self._table(self._counts([below[node] for node in own]), own)

    def disgenet_organ_2016(self) -> PairTable:
        """The number of its terms of the disease's organ: tumours for a tumour, else the others."""
        alike = defaultdict(list)
        for term, (_, organ, tumour) in enumerate(load_knowledge().terms):
            if organ >= 0:
                alike[organ, tumour].append(term)
        sites = [(place.organ, place.tumour) for place in self._places]
        distinct = list(dict.fromkeys(sites))
        counts = self._counts([alike[site] for site in distinct])
        kinds = np.where(self._tumour, "tumours", "diseases")
        about = (
            f"{kind} of the {organs()[at].name}" if at >= 0 else ""
            for kind, at in zip(kinds, self._organ, strict=True)
        )
        return self._table(counts, about, np.array(list(map(distinct.index, sites))))

    def gtex_2015(self) -> PairTable:
        """log2(1 + RPKM) in the disease's organ, less the gene's mean over all tissues."""
        return self._of_organ(load_knowledge().expression, "gtex", self._organ)

    def archs4_2020(self) -> PairTable:
        """The share of the organ's tissues and cell types in which the gene is highly expressed."""
        return self._of_organ(load_knowledge().markers, "archs4", self._organ)

    def tcga_2019(self) -> PairTable:
        """For a tumour, the gene's log2 fold change in the organ's tumours."""
        return self._of_organ(
            load_knowledge().changes, "tcga", np.where(self._tumour, self._organ, -1)
        )

    @cached_property
    def _rows(self) -> tuple[Ints, Ints]:
        """The tables' rows of the distinct genes, and each circRNA's group."""
        rows = load_knowledge().rows
        found = [-1, *(rows.get(gene.upper(), -1) for gene in self._genes)]
        distinct, group = np.unique(found, return_inverse=True)
        return distinct[1:], group[1:]

    def _of_organ(self, table: Floats, source: str, organ: Ints) -> PairTable:
        # ARCHS4 has several sets for an organ, with names such as "GASTRIC TISSUE (BULK)".
        names = [
            x.name if source == "archs4" and x.archs4 else " and ".join(getattr(x, source))
            for x in organs()
        ]
        about = (names[at] if at >= 0 else "" for at in organ)
        values = np.pad(np.nan_to_num(table[self._rows[0]]), [(0, 0), (1, 0)])
        return self._table(values, about, organ + 1)

    def _counts(self, terms: list[list[int]]) -> Floats:
        known = load_knowledge()
        pairs = np.array([(x, at) for at, each in enumerate(terms) for x in each], dtype=np.int64)
        chosen = incidence(pairs.reshape(-1, 2), (len(known.terms), len(terms)))
        mentions = incidence(known.mentions, (len(known.expression), len(known.terms)))
        counts: Floats = (mentions[self._rows[0]] @ chosen).toarray()
        return counts

    def _table(self, values: Floats, about: Iterable[str], column: Ints | None = None) -> PairTable:
        distinct = np.pad(values.astype(np.float32), [(1, 0), (0, 0)])
        return PairTable(distinct, self._rows[1], np.array(list(about), dtype=object), column)
