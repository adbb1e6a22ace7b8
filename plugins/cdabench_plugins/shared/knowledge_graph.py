"""The knowledge graph of circRNAs, diseases, miRNAs and lncRNAs, and draws from it."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.random import Generator

from cdabench import Floats, Ints, Pairs, TrainingView, incidence
from cdabench_plugins.shared.sampling import Sampler


@dataclass(frozen=True)
class Relation:
    """Links from one kind of entity to another; ``pairs`` counts from the start of each kind."""

    heads: slice
    tails: slice
    pairs: Pairs

    def inverse(self) -> Relation:
        """The same links, followed backwards."""
        return Relation(self.tails, self.heads, self.pairs[:, ::-1])


class KnowledgeGraph:
    """The training links and side links as triples, each also in its inverse relation.

    Attributes:
        entities: the number of circRNAs, diseases, miRNAs and lncRNAs, numbered in that order.
        circrnas, diseases: where those lie among the entities.
        relations: ten relations, or six without the ``lncrnas`` input.
        head, relation, tail: the triples, in the order of ``relations``.
    """

    def __init__(self, view: TrainingView) -> None:
        lncrnas = view.side.lncrnas
        sizes = (0, *view.shape, view.mirnas.count, lncrnas.count if lncrnas else 0)
        circrna, disease, mirna, lncrna = (slice(*ends) for ends in pairwise(accumulate(sizes)))
        forward = [
            Relation(
                circrna, disease, np.column_stack(view.sparse_links().nonzero()).astype(np.int64)
            ),
            Relation(circrna, mirna, view.mirnas.circrna_mirna),
            Relation(mirna, disease, view.mirnas.mirna_disease),
        ]
        if lncrnas:
            forward.append(Relation(mirna, lncrna, lncrnas.mirna_lncrna))
            forward.append(Relation(lncrna, disease, lncrnas.lncrna_disease))
        self.entities = sum(sizes)
        self.circrnas, self.diseases = circrna, disease
        self.relations = [*forward, *(relation.inverse() for relation in forward)]
        ends = [
            relation.pairs + np.array([relation.heads.start, relation.tails.start])
            for relation in self.relations
        ]
        self.head, self.tail = np.concatenate(ends).T.copy()
        self.relation = np.repeat(np.arange(len(ends)), [len(pairs) for pairs in ends])

        self._links = Sampler(view.sparse_links())
        self._rankable = np.flatnonzero((self._links.degree > 0) & (self._links.gaps > 0))
        triples = len(self.head)
        self._triples_of = _sampler(self.head, np.arange(triples), (self.entities, triples))
        self._heads = np.flatnonzero(self._triples_of.degree)
        self._query = self.relation * self.entities + self.head
        self._tails = _sampler(self._query, self.tail, (len(ends) * self.entities, self.entities))

    def even_shares(self) -> Floats:
        """Weigh each triple by one over the number of tails of its head and relation."""
        shares: Floats = 1 / self._tails.degree[self._query]
        return shares

    def draw_links(self, count: int, rng: Generator) -> Ints:
        """Draw up to ``count`` distinct circRNAs, each with a linked and an unlinked disease.

        The three rows of the result hold entity numbers.
        """
        rows = _distinct(self._rankable, count, rng)
        columns = self._links.linked(rows, rng), self._links.unlinked(rows, rng)
        return np.stack([rows, *(self.diseases.start + drawn for drawn in columns)])

    def draw_triples(self, count: int, rng: Generator) -> Ints:
        """Draw up to ``count`` distinct heads, each with one of its triples and a false tail.

        The rows of the result hold the relations, heads, tails and false tails.
        """
        heads = _distinct(self._heads, count, rng)
        triples = self._triples_of.linked(heads, rng)
        false_tails = self._tails.unlinked(self._query[triples], rng)
        return np.stack([self.relation[triples], heads, self.tail[triples], false_tails])


def _sampler(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sampler:
    return Sampler(incidence(np.column_stack([rows, columns]), shape))


def _distinct(candidates: Ints, count: int, rng: Generator) -> Ints:
    return rng.choice(candidates, min(count, len(candidates)), replace=False)
