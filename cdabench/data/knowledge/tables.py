"""The public tables on genes: downloaded, converted once, and cached."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Floats, Pairs
from cdabench.cache import cached
from cdabench.data.knowledge.organs import organs, place_of
from cdabench.data.mesh.thesaurus import load_thesaurus
from cdabench.data.names.loci import GENOMES
from cdabench.data.names.tables import load_tables
from cdabench.data.references import r_columns, recipe, reference_file
from cdabench.files import cache_path

logger = logging.getLogger(__name__)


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
        means = [table[[x for x in table if x.startswith(each)]].mean(axis=1) for each in starts]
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
