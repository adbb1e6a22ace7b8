"""The inputs that cdabench makes from public tables on genes. ``MAKERS`` lists them.

Each is made from the host genes and the names of the diseases, and never from the links.
"""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Floats, Ints, Pairs, incidence
from cdabench.cache import cached
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import InputTable, PairTable
from cdabench.dataset.side import MADE, SCREENS
from cdabench.files import cache_path
from cdabench.importing.diseases.organs import organs, place_of
from cdabench.importing.diseases.thesaurus import load_thesaurus
from cdabench.importing.download import UnreachableError, r_columns, recipe, reference_file
from cdabench.importing.names.tables import load_tables
from cdabench.importing.reading.cells import GENOMES
from cdabench.importing.screens import screens_of

logger = logging.getLogger(__name__)


class KnowledgeInputs:
    """Looks up the host genes and the diseases of one dataset."""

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
        about = (place.site for place in self._places)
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
        pairs = np.array([(x, at) for at, group in enumerate(terms) for x in group], dtype=np.int64)
        chosen = incidence(pairs.reshape(-1, 2), (len(known.terms), len(terms)))
        mentions = incidence(known.mentions, (len(known.expression), len(known.terms)))
        counts: Floats = (mentions[self._rows[0]] @ chosen).toarray()
        return counts

    def _table(self, values: Floats, about: Iterable[str], column: Ints | None = None) -> PairTable:
        distinct = np.pad(values.astype(np.float32), [(1, 0), (0, 0)])
        return PairTable(distinct, self._rows[1], np.array(list(about), dtype=object), column)


MAKERS: dict[str, Callable[[KnowledgeInputs], InputTable]] = {
    "organs": KnowledgeInputs.organs,
    "disgenet_2016": KnowledgeInputs.disgenet_2016,
    "disgenet_organ_2016": KnowledgeInputs.disgenet_organ_2016,
    "gtex_2015": KnowledgeInputs.gtex_2015,
    "archs4_2020": KnowledgeInputs.archs4_2020,
    "tcga_2019": KnowledgeInputs.tcga_2019,
}


def make_inputs(dataset: Dataset, names: Iterable[str]) -> dict[str, InputTable]:
    """Make those of the named inputs that have a maker, if the dataset has real host genes.

    ``screens`` also needs the papers of the links. If the tables are out of reach, a user's file
    runs without them. An annotated dataset stops.
    """
    names = [name for name in names if name in MADE]
    if not names or dataset.synthetic or dataset.side.host_genes is None:
        return {}
    try:
        known = KnowledgeInputs(dataset.side.host_genes, dataset.diseases)
        made = {name: MAKERS[name](known) for name in names if name in MAKERS}
        if SCREENS in names and dataset.pmids is not None:
            made[SCREENS] = screens_of(dataset)
        return made
    except UnreachableError as error:
        if dataset.origin.annotated:
            raise
        logger.warning("The knowledge of host genes is unavailable for %s. %s", dataset.name, error)
        return {}


@dataclass(frozen=True, eq=False)
class Knowledge:
    """``rows`` gives a gene's row in each table, by its symbol or an alias.

    Attributes:
        mentions: DisGeNET's (gene, term) pairs.
        terms: the fields of each term's ``Place``.
        expression, markers, changes: a column for each organ, and NaN where a source has no value.
    """

    rows: dict[str, int]
    mentions: Pairs
    terms: list[tuple[tuple[str, ...], int, bool]]
    expression: Floats
    markers: Floats
    changes: Floats


def load_knowledge() -> Knowledge:
    """Return the tables, or raise ``UnreachableError``."""
    return _load(cache_path())


@lru_cache(maxsize=1)
def _load(_folder: Path) -> Knowledge:
    return cached("genes", recipe(), _convert)


def _convert() -> Knowledge:
    import pandas as pd

    gtex, archs4, tcga = map(reference_file, ("gtex", "archs4", "tcga"))
    logger.info("Preparing what is known of host genes. This is done once.")
    symbols, mesh = load_tables()[1].symbols, load_thesaurus()
    numbers = {symbol: row for row, symbol in enumerate(sorted(set(symbols.values())))}
    rows = {alias: numbers[symbol] for alias, symbol in symbols.items()}
    of_entrez = {
        int(entrez): rows[ensembl]
        for table in map(r_columns, GENOMES)
        for ensembl, entrez in zip(table["ensgene"], table["entrez"], strict=True)
        if entrez and ensembl in rows
    }

    def by_organ(table: Any, genes: Iterable[int | None], source: str) -> Floats:
        table = table.groupby(np.array(list(genes), dtype=float)).mean()
        table = table.reindex(range(len(numbers)))
        starts = (getattr(organ, source) for organ in organs())
        means = [table[[x for x in table if x.startswith(start)]].mean(axis=1) for start in starts]
        return np.column_stack(means).astype(np.float32)

    levels = pd.read_csv(gtex, sep="\t", index_col=0)
    levels = levels.sub(levels.mean(axis=1), axis=0)
    lines = (line.split("\t") for line in archs4.read_text(encoding="latin-1").splitlines())
    sets = {name: {rows[x]: 1.0 for x in genes if x in rows} for name, _, *genes in lines if name}
    high = pd.DataFrame(sets).reindex(range(len(numbers))).fillna(0)
    changes = pd.read_csv(tcga, keep_default_na=False, na_values="NA", index_col=[0, 1, 2])
    listed = (rows.get(ensembl[:15], rows.get(str(x).upper())) for x, ensembl, _ in changes.index)
    # GEPIA2 lists only the genes that change.
    changes = changes.groupby(np.array(list(listed), dtype=float)).mean()
    changes = changes.reindex(range(len(numbers))).fillna(0)
    (names,), members = r_columns("disgenet_terms").values(), r_columns("disgenet_genes").values()
    mentions = {
        (of_entrez[gene], term)
        for term, genes in enumerate(members)
        for gene in map(int, genes)
        if gene in of_entrez
    }
    return Knowledge(
        rows={alias: row for alias, row in rows.items() if not alias.startswith("ENSG0")},
        mentions=np.array(sorted(mentions), dtype=np.int32),
        terms=[(*place_of(name, mesh),) for name in names],
        expression=by_organ(levels, map(of_entrez.get, levels.index), "gtex"),
        markers=by_organ(high, range(len(numbers)), "archs4"),
        changes=by_organ(changes, changes.index, "tcga"),
    )
