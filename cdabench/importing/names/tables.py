"""The public tables behind the resolver: downloaded, converted once, and cached."""

from __future__ import annotations

import logging
import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from cdabench.cache import cached
from cdabench.files import cache_path
from cdabench.importing.download import r_columns, recipe, reference_file
from cdabench.importing.names.circrnas import alias_keys, circbase_id, circrna_key, majority
from cdabench.importing.names.genome import BIN, Genes, Junctions, identity_at, place_of
from cdabench.importing.reading.cells import GENOMES, clean, parse_locus

logger = logging.getLogger(__name__)
_FILES = ("circbase", "circbase_names", "probes", "arraystar", "circatlas")


def load_tables() -> tuple[Junctions, Genes]:
    """Return the tables, or raise ``UnreachableError``."""
    return _load(cache_path())


@lru_cache(maxsize=1)
def _load(_folder: Path) -> tuple[Junctions, Genes]:
    return cached("circrnas", recipe(), _convert)


def _convert() -> tuple[Junctions, Genes]:
    paths = {key: reference_file(key) for key in _FILES}
    logger.info("Preparing the tables of circRNAs and genes. This is done once.")
    genes = _genes()
    return _junctions(paths, genes), genes


def _complete_rows(key: str, *columns: str) -> list[tuple[Any, ...]]:
    """Return the distinct rows of an R data frame that have a value in each of ``columns``."""
    rows = zip(*map(r_columns(key).__getitem__, columns), strict=True)
    return [row for row in dict.fromkeys(rows) if None not in row]


def _genes() -> Genes:
    meanings = defaultdict(set)
    for alias, symbol in _complete_rows("hgnc", "Symbol", "Approved.Symbol"):
        meanings[alias.upper()].add(symbol.upper())
    # An approved symbol can also be another gene's alias.
    approved = {symbol: symbol for found in meanings.values() for symbol in found}
    genes = Genes(
        {alias: min(found) for alias, found in meanings.items() if len(found) == 1} | approved
    )
    for genome in GENOMES:
        columns = ["ensgene", "symbol", "chr", "start", "end", "strand", "biotype"]
        rows = _complete_rows(genome, *columns)
        for ensembl, name, chromosome, start, end, strand, kind in (
            r for r in rows if r[1] and len(r[2]) < 3
        ):
            symbol = genes.symbols[ensembl] = genes.symbols.get(name.upper(), name.upper())
            genes.biotypes[symbol] = kind
            rank = 0
            if symbol in approved:
                rank = 2 if kind == "protein_coding" else 1
            span = int(start) - 1, int(end), "+" if strand > 0 else "-", rank, symbol
            for place in range(span[0] // BIN, span[1] // BIN + 1):
                genes.spans.setdefault((genome, chromosome.replace("MT", "M"), place), []).append(
                    span
                )
    return genes


def _junctions(paths: dict[str, Path], genes: Genes) -> Junctions:
    import pandas as pd

    known = Junctions()

    def enter(identity: str, genome: str, position: object) -> None:
        if locus := parse_locus(str(position)):
            known.at.setdefault(place_of(genome, locus), {}).setdefault(locus.strand, identity)
            known.genes[identity] = known.genes.get(identity) or genes.at(genome, locus)
            known.positions.setdefault(identity, str(locus))

    circbase = pd.read_parquet(paths["circbase"])
    for genome in GENOMES:
        for identity, position in zip(circbase.circbase, circbase[genome], strict=True):
            enter(identity, genome, position)
    for probe in _probes(paths):
        identity = circrna_key(probe["circRNA"])
        if locus := parse_locus("{chrom}:{txStart}-{txEnd}:{strand}".format(**probe)):
            identity = circbase_id([probe["circbase"]]) or identity_at("hg19", locus)
            enter(identity, "hg19", locus)
            known.genes[identity] = known.genes[identity] or genes.current(probe["GeneSymbol"])
            known.array_names[probe["circRNA"][-6:]] = identity
        known.others[probe["arraystar"].casefold()] = [identity]
    pairs = re.findall(r"(hsa_circ_\d{7})\thsa_circ_(\d{6})", paths["circbase_names"].read_text())
    known.old_names.update({digits: identity for identity, digits in pairs})
    known.others.update(_atlas(pd.read_csv(paths["circatlas"], dtype=str).fillna(""), known))
    return known


def _probes(paths: dict[str, Path]) -> Any:
    """Each of the two copies of the array's annotation has probes that the other lacks."""
    import pandas as pd

    second = pd.read_csv(paths["arraystar"], sep="\t", dtype=str)
    second = second.rename(columns={"ProbeName": "arraystar", "Alias": "circbase"})
    both = pd.concat([pd.read_parquet(paths["probes"]), second]).drop_duplicates("arraystar")
    return both.fillna("").to_dict("records")


def _atlas(table: Any, known: Junctions) -> dict[str, list[str]]:
    """Its rows have slips, so a name means the id that most of its rows give."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for name, *others in table[["circRNA name", "circAltas ID", "Uniform ID"]].to_numpy():
        atlas, exons = (clean(text.replace("&nbsp;", " ")).casefold() for text in others)
        locus = parse_locus(clean(name))
        placed = (i for g in GENOMES for n in (0, 1) if locus for i in known.matching(g, locus, n))
        if atlas.startswith("hsa-") and (
            identity := circbase_id(alias_keys(name)) or next(placed, "")
        ):
            for key in {atlas, exons, exons.rpartition(".")[0]} - {""}:
                votes[key][identity] += 1
    return {
        name: [one] if (one := majority(found)) else sorted(found) for name, found in votes.items()
    }
