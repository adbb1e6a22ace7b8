"""The evidence for each pair, computed from a graph in which some links may be hidden."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from cdabench import Floats, Ints, Pairs, SideInputs, incidence
from cdabench_plugins.circrank.relatives import Relatives, host_genes, traits, unit_rows

# The links' worth of doubt that a count must overcome. It grows as the evidence gets sharper,
# and as the circRNAs that it comes from get more remote.
BROAD, SHARP, EXACT, REMOTE = 1.0, 3.0, 10.0, 100.0


@dataclass(frozen=True, eq=False)
class Graph:
    """The links that are counted, and the profiles that similarities are computed from."""

    links: csr_array
    profiles: csr_array

    def without(self, pairs: Pairs) -> Self:
        """Hide links from both."""
        hidden = incidence(pairs, self.links.shape)
        return type(self)(*(x - x.multiply(hidden) for x in (self.links, self.profiles)))

    @cached_property
    def popularity(self) -> Floats:
        """Each disease's share of the links, smoothed so that none is 0."""
        counts: Floats = self.links.sum(axis=0) + 0.5
        return counts / float(counts.sum())

    def lift(self, counts: Floats, doubt: float, similarity: Floats | None = None) -> Floats:
        """Return the log of observed over expected links, which is 0 for a row without any."""
        observed, expected = counts, self.popularity
        if similarity is not None:
            observed, expected = csr_array(counts) @ similarity, expected @ similarity
        lift: Floats = np.log((observed / expected + doubt) / (counts.sum(axis=1)[:, None] + doubt))
        return lift


class Evidence:
    """Holds what the side inputs say, which is the same whichever links are hidden."""

    def __init__(self, side: SideInputs, shape: tuple[int, int], cooccurrence: bool) -> None:
        self._side, self._shape, self._cooccurrence = side, shape, cooccurrence
        genes = host_genes(side, shape[0])
        # A circRNA without a known gene is a gene of its own.
        self._genes = unit_rows([gene or row] for row, gene in enumerate(genes))
        gene_of = self._genes.indices.astype(np.int64)
        self._relatives = {name: Relatives(x, gene_of) for name, x in traits(side, genes)}

    def of(self, graph: Graph, rows: Ints) -> Iterator[tuple[str, Floats]]:
        """Yield each kind of evidence by name, for these circRNAs and all diseases."""
        own = graph.links[rows].toarray()
        sources = {"own links": own}
        if self._side.host_genes is not None:
            sources["host gene"] = self._of_gene(graph)[rows].toarray() - own
            yield "host gene", graph.lift(sources["host gene"], EXACT)
        if (semantics := self._side.semantics) is not None:
            for name, counts in sources.items():
                yield f"{name}, related diseases", graph.lift(counts, BROAD, semantics + 0.01)
                yield f"{name}, closest diseases", graph.lift(counts, SHARP, semantics**3 + 0.001)
        if self._cooccurrence:
            yield "co-occurrence", graph.lift(own, BROAD, self._shared_genes(graph) + 0.01)
        for name, relatives in self._relatives.items():
            yield name, graph.lift(relatives.links(graph.links, rows), REMOTE)
        if self._side.mirnas is not None:
            yield "miRNA paths", self._mirna_paths[rows]

    def neighbour_sum(self, graph: Graph) -> Floats:
        """Add up the links of each circRNA's gene, weighted by semantic similarity."""
        counts, semantics = self._of_gene(graph), self._side.semantics
        total: Floats = counts.toarray() if semantics is None else counts @ semantics
        return total

    def _of_gene(self, graph: Graph) -> csr_array:
        return csr_array(self._genes @ (self._genes.T @ graph.links))

    def _shared_genes(self, graph: Graph) -> Floats:
        linked = (self._genes.T @ graph.profiles).sign()
        shared: Floats = (linked.T @ linked).toarray()
        sizes = np.sqrt(shared.diagonal() + 1)
        np.fill_diagonal(shared, 0)
        shared /= np.outer(sizes, sizes)
        return shared

    @cached_property
    def _mirna_paths(self) -> Floats:
        """The log of paths over those expected from the two ends' numbers of paths."""
        mirnas, (height, width) = self._side.mirnas, self._shape
        assert mirnas is not None
        paths = (
            incidence(mirnas.circrna_mirna, (height, mirnas.count))
            @ incidence(mirnas.mirna_disease, (mirnas.count, width))
        ).toarray()
        expected = np.outer(paths.sum(axis=1), paths.sum(axis=0)) / max(paths.sum(), 1)
        lift: Floats = np.log1p(paths) - np.log1p(expected)
        return lift
