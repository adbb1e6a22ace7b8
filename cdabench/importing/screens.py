"""Reading the published screens, and matching their hits to the rows of a dataset."""

import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from cdabench.arrays import Pairs
from cdabench.cache import cached
from cdabench.dataset.dataset import Dataset
from cdabench.dataset.screens import Screen, Screens
from cdabench.files import cache_path
from cdabench.importing.diseases.organs import place_of
from cdabench.importing.diseases.thesaurus import load_thesaurus
from cdabench.importing.download import recipe, reference_file
from cdabench.importing.names.circrnas import circbase_id
from cdabench.importing.names.tables import load_tables
from cdabench.importing.reading.cells import parse_locus

logger = logging.getLogger(__name__)
MIN_HITS = 10
"""A paper that lists fewer circRNAs reports links, and not a screen."""
TOP = 200
"""So many of the most changed circRNAs of a GEO series are its hits."""
_SERIES = {"GSE83521": ((), 30_000_000), "GSE89143": ((28544609,), 28544609)}
"""The papers of each series, and a PMID by which it was public. The first names no paper, and
became public in December 2017. Both compare gastric tumours with normal tissue."""
_COMPARISON = re.compile(r"([^;,\[\]]+?)\s*\[([^\]]*)\]")


@dataclass(frozen=True)
class Hits:
    """The circBase ids and the host genes that a screen found."""

    screen: Screen
    circrnas: tuple[str, ...]
    genes: tuple[str, ...]


def screens_of(dataset: Dataset) -> Screens:
    """Match every screen to a dataset that has host genes, or raise ``UnreachableError``."""
    published = _load(cache_path())
    mesh = load_thesaurus()
    sites = np.array([place_of(name, mesh).site for name in dataset.diseases], dtype=object)
    ids = list(map(circbase_id, dataset.circrna_keys)) or list(dataset.circrnas)
    genes = [gene.upper() for gene in dataset.side["host_genes"].values]

    def pairs(keys: list[str], found: list[tuple[str, ...]]) -> Pairs:
        screens_with = defaultdict(list)
        for number, own in enumerate(found):
            for key in own:
                screens_with[key].append(number)
        hits = [(row, x) for row, key in enumerate(keys) for x in screens_with.get(key, ())]
        return np.array(hits, dtype=np.int64).reshape(-1, 2)

    return Screens(
        [hits.screen for hits in published],
        pairs(ids, [hits.circrnas for hits in published]),
        pairs(genes, [hits.genes for hits in published]),
        dataset.families()[1],
        sites,
    )


@lru_cache(maxsize=1)
def _load(_folder: Path) -> list[Hits]:
    def read() -> list[Hits]:
        logger.info("Preparing the published screens. This is done once.")
        return [*_circfunbase(), *map(_series, _SERIES)]

    return cached("screens", recipe(), read)


def _hits(screen: Screen, found: list[tuple[str, str]]) -> Hits:
    circrnas, genes = (tuple(sorted(set(keys) - {""})) for keys in zip(*found, strict=True))
    return Hits(screen, circrnas, genes)


def _circfunbase() -> Iterator[Hits]:
    """Read each function that is written as ``Disease [the comparison]``."""
    import pandas as pd

    junctions, genes = load_tables()
    table = pd.read_csv(reference_file("circfunbase_functions"), sep="\t", dtype=str, quoting=3)
    entries = []
    papers_of: dict[tuple[str, str], set[int]] = defaultdict(set)
    for name, position, function, symbol, _, cited in table.fillna("").to_numpy():
        identity = _identity(name, position)
        gene = (junctions.genes.get(identity) or genes.current(symbol)).upper()
        pmids = set(map(int, re.findall(r"\d{8}", cited)))
        comparisons = _COMPARISON.findall(function.casefold())
        for disease, how in comparisons:
            entries.append((identity, gene, (disease.strip(), how), pmids))
            if len(comparisons) == len(pmids) == 1:
                papers_of[disease.strip(), how] |= pmids
    found = defaultdict(list)
    mesh = load_thesaurus()
    for identity, gene, comparison, pmids in entries:
        # A row of several comparisons does not say which paper made which, and may lack one.
        # Rows of one comparison tell. Where they do not, every paper that it may be from counts.
        usual = papers_of[comparison]
        papers = tuple(sorted(pmids & usual or pmids | usual))
        if papers and (site := place_of(comparison[0], mesh).site):
            found[site, papers].append((identity, gene))
    for (site, papers), own in sorted(found.items()):
        if len(own) >= MIN_HITS:
            source = " or ".join(f"PMID {pmid}" for pmid in papers)
            yield _hits(Screen(source, site, papers, max(papers)), own)


def _identity(name: str, position: str) -> str:
    junctions = load_tables()[0]
    if re.fullmatch(r"hsa_circ_\d{7}", name):
        return name
    if re.fullmatch(r"hsa_circRNA_\d{6}", name) and name[-6:] in junctions.array_names:
        return junctions.array_names[name[-6:]]
    if locus := parse_locus(position):
        for offset in (0, 1):
            if matching := junctions.matching("hg19", locus, offset):
                return matching[0]
    return ""


def _series(accession: str) -> Hits:
    """Rank the circRNAs of a series by a t statistic whose variance has its median added."""
    import pandas as pd

    def table(text: str, kind: str) -> Any:
        body = text.partition(f"!{kind}_table_begin\n")[2].partition(f"!{kind}_table_end")[0]
        return pd.read_csv(io.StringIO(body), sep="\t", index_col=0)

    junctions = load_tables()[0]
    platform, *samples = reference_file(accession.lower()).read_text("utf-8").split("^SAMPLE = ")
    levels = pd.concat([table(sample, "sample").VALUE for sample in samples], axis=1).dropna()
    names = table(platform, "platform").circRNA.reindex(levels.index)
    identities = [junctions.array_names.get(str(name)[-6:]) for name in names]
    levels = levels.groupby(np.array(identities, dtype=object)).mean()
    values = levels.to_numpy()
    if values.max() > 100:  # These are raw intensities, so take logs and normalise their quantiles.
        quantiles = np.sort(np.log2(values + 1), axis=0).mean(axis=1)
        values = quantiles[values.argsort(axis=0, kind="stable").argsort(axis=0)]
    is_tumour = np.array([bool(re.search("tissue: .*gastric cancer", x, re.I)) for x in samples])
    tumours, normals = values[:, is_tumour], values[:, ~is_tumour]
    variance = sum(group.var(axis=1, ddof=1) / group.shape[1] for group in (tumours, normals))
    change = np.abs(tumours.mean(axis=1) - normals.mean(axis=1))
    top = pd.Series(change / np.sqrt(variance + np.median(variance)), levels.index).nlargest(TOP)
    site = place_of("gastric cancer", load_thesaurus()).site
    found = [(identity, junctions.genes.get(identity, "").upper()) for identity in top.index]
    return _hits(Screen(f"GEO {accession}", site, *_SERIES[accession]), found)
