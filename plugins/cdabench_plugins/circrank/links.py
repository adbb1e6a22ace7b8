"""The evidence of the training links: a circRNA's own, its host gene's, and its relatives'."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from cdabench import Bools, Floats, Ints, Pairs, SideInputs, TrainingView, incidence
from cdabench_plugins.circrank.evidence import (
    Evidence,
    Fact,
    Words,
    centred,
    no_words,
    without_empty_rows,
)
from cdabench_plugins.circrank.relatives import Relatives, host_genes, traits

# The links' worth of doubt that a count must overcome. It grows as the evidence gets sharper,
# and as the circRNAs that it comes from get more remote.
BROAD, SHARP, EXACT, REMOTE = 1.0, 3.0, 10.0, 100.0
_CITED = 2
_CLOSE = 0.4
"""A disease that is less similar than this is no reason. Any two cancers are a little similar."""


class Links:
    """Counts links for each circRNA, and for each of the ``examples`` without its own link."""

    def __init__(self, view: TrainingView, side: SideInputs, examples: Pairs) -> None:
        self._view, self._side, self._examples = view, side, examples
        self._links = view.sparse_links().astype(np.float32)
        self.degree = np.diff(self._links.indptr)
        counts = self._links.sum(axis=0) + np.float32(0.5)
        self.popularity: Floats = counts / counts.sum()
        self.genes = host_genes(side, view.shape[0])
        # A circRNA without a known gene is a gene of its own.
        numbers: dict[str | int, int] = {}
        keys = (gene or row for row, gene in enumerate(self.genes))
        self._gene_of = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        members = np.column_stack([self._gene_of, np.arange(view.shape[0])])
        self._members = incidence(members, (len(numbers), view.shape[0])).astype(np.float32)

    @cached_property
    def others(self) -> csr_array:
        """For each example, the other links of its circRNA."""
        rows, columns = self._examples.T
        hidden = np.column_stack([np.arange(len(rows)), columns])
        links = self._links[rows]
        return csr_array(links - links.multiply(incidence(hidden, links.shape)), dtype=np.float32)

    def neighbour_sum(self) -> Floats:
        """Add up the links of each circRNA's gene, weighted by semantic similarity."""
        counts, semantics = self._of_gene.astype(float), self._side.semantics
        total: Floats = counts.toarray() if semantics is None else counts @ semantics
        return total

    def evidence(self, cooccurrence: bool) -> Iterator[Evidence]:
        """Yield each kind that the inputs allow."""
        side = self._side
        if side.semantics is not None:
            yield self._related(side.semantics)
        if "organs" in side:
            yield self._tumour_or_not(side["organs"].values[:, 0] > 0)
        if cooccurrence:
            yield self._cooccurrence()
        if side.host_genes is not None:
            yield self._siblings()
        for name, keys in traits(side):
            yield self._relatives(name, Relatives(keys, self._gene_of))

    @cached_property
    def _of_gene(self) -> csr_array:
        return csr_array((self._members @ self._links)[self._gene_of])

    @cached_property
    def _own_counts(self) -> tuple[csr_array, Ints]:
        """The circRNAs' links, and below them the examples' other links."""
        return without_empty_rows(csr_array(vstack([self._links, self.others])))

    def _lift(self, counts: csr_array, doubt: float, similarity: Floats | None = None) -> Floats:
        """Return the log of observed over expected links to each disease, or to ones like it."""
        if similarity is None:
            return self._log_ratio(counts.toarray(), self.popularity * doubt)
        similarity = similarity.astype(np.float32)
        return self._log_ratio(counts @ similarity, self.popularity @ similarity * doubt)

    def _log_ratio(self, observed: Floats, prior: Floats) -> Floats:
        observed /= prior
        observed += 1
        return centred(np.log(observed, out=observed), self.popularity)

    def _of_own(self, table: Floats, words: Callable[[int, int, bool], Words]) -> Evidence:
        group, height = self._own_counts[1], self._view.shape[0]
        return Evidence(table, group[:height], words, group[height:])

    def _related(self, semantics: Floats) -> Evidence:
        def words(row: int, column: int, in_favour: bool) -> Words:
            own = _columns(self._links, row)
            own = own[np.argsort(-semantics[column, own], kind="stable")[:_CITED]]
            close = [(row, other) for other in own.tolist() if semantics[column, other] >= _CLOSE]
            return Fact("it is linked to a related disease", close) if in_favour and close else None

        return self._of_own(self._lift(self._own_counts[0], SHARP, semantics**3 + 0.001), words)

    def _tumour_or_not(self, tumour: Bools) -> Evidence:
        alike = np.equal.outer(tumour, tumour) + 0.05
        return self._of_own(self._lift(self._own_counts[0], BROAD, alike), no_words)

    def _cooccurrence(self) -> Evidence:
        """Two diseases are alike if they are linked to the same genes, the circRNA's own aside."""
        linked = (self._members @ self._view.diseases.profiles.T).sign().astype(np.float32)
        shared = (linked.T @ linked).toarray()
        sizes = np.sqrt(shared.diagonal() + 1)
        np.fill_diagonal(shared, 0)
        similarity = shared / np.outer(sizes, sizes) + np.float32(0.01)
        counts, group = self._own_counts
        genes = np.zeros(counts.shape[0], dtype=np.int64)
        genes[group] = np.concatenate([self._gene_of, self._gene_of[self._examples[:, 0]]])
        own_gene = linked[genes].tocoo()
        # In an audit, the graph can have links that the profiles, and so the similarity, lack.
        scaled = counts.multiply(own_gene).multiply(1 / sizes).tocsr()
        rows, columns = own_gene.row, own_gene.col
        observed = counts @ similarity
        observed[rows, columns] -= (scaled.sum(axis=1)[rows] - scaled[rows, columns]) / sizes[
            columns
        ]
        table = self._log_ratio(observed, self.popularity @ similarity * BROAD)
        return self._of_own(table, no_words)

    def _siblings(self) -> Evidence:
        counts, group = without_empty_rows(self._of_gene - self._links)

        def words(row: int, column: int, in_favour: bool) -> Words:
            if not in_favour:
                return None
            linked = _columns(self._by_disease, column)
            rows = linked[(self._gene_of[linked] == self._gene_of[row]) & (linked != row)]
            cited = [(other, column) for other in rows[:_CITED].tolist()]
            return Fact(f"other circRNAs of {self.genes[row]} are linked to this disease", cited)

        return Evidence(self._lift(counts, EXACT), group, words)

    def _relatives(self, name: str, relatives: Relatives) -> Evidence:
        counts, group = without_empty_rows(relatives.links(self._links))

        def words(row: int, column: int, in_favour: bool) -> Words:
            subject = f"circRNAs that share its {name} are"
            if not in_favour:
                return Fact(f"{subject} seldom linked to this disease")
            rows = relatives.closest(row, _columns(self._by_disease, column))[:_CITED]
            cited = [(other, column) for other in rows.tolist()]
            return Fact(f"{subject} often linked to this disease", cited)

        return Evidence(self._lift(counts, REMOTE), group, words)

    @cached_property
    def _by_disease(self) -> csr_array:
        return csr_array(self._links.T)


def _columns(matrix: csr_array, row: int) -> Ints:
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])
