"""Ranking pairs with ties, and with a limit on the pairs of each host gene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from cdabench.arrays import Bools, Floats, Ints, Pairs
from cdabench.dataset.dataset import Dataset
from cdabench.metrics.ties import Tolerance
from cdabench.workflows.predict.confirmation import Pair, earliest_papers, placed_links


class _Limit(NamedTuple):
    """For each pair, its gene, and the chance that it is among the gene's best ``per_gene``."""

    per_gene: int
    genes: Ints
    chances: Floats


@dataclass(frozen=True, eq=False)
class Ranking:
    """The ``pairs`` that may be among the first ``top``.

    For each, how many candidates stand higher, and how many tie with it, itself included.
    """

    top: int
    pairs: Pairs
    above: Ints
    tied: Ints
    limit: _Limit | None = None

    @classmethod
    def of(cls, scores: Floats, candidates: Bools, top: int) -> Self:
        """Rank the marked cells."""
        # The whole matrix sets the tolerance, so that a tie does not depend on the question.
        tolerance = Tolerance.suiting(np.sort(scores, axis=None))
        ordered = np.sort(scores[candidates])
        top = min(top, len(ordered))
        lowest = tolerance.bounds(ordered[[-top]])[0]
        pairs = np.argwhere(candidates & (scores >= lowest))
        rivals = ordered[ordered >= tolerance.bounds(lowest)[0]].astype(np.float64)
        return cls(top, pairs, *tolerance.standing(scores[tuple(pairs.T)], rivals))

    @classmethod
    def in_turn(cls, scores: Floats, parts: Sequence[Bools], top: int) -> Self:
        """Rank all cells of each part above those of the next, whatever their scores."""
        found, taken = [], 0
        for part in parts:
            if taken < top and part.any():
                ranking = cls.of(scores, part, top - taken)
                found.append((ranking.pairs, ranking.above + taken, ranking.tied))
                taken += ranking.top
        pairs, above, tied = map(np.concatenate, zip(*found, strict=True))
        return cls(taken, pairs, above, tied)

    def limited(self, genes: Ints, per_gene: int, top: int) -> Self:
        """Rank only the best ``per_gene`` pairs of each gene. A row whose gene is -1 has no limit.

        Lots choose among a gene's tied pairs. They change no rank, as those pairs are equal.
        """
        own = genes[self.pairs[:, 0]]
        own = np.where(own < 0, genes.max() + 1 + np.arange(len(own)), own)
        starts = own * (self.above.max() + 1)
        keys = starts + self.above
        ordered = np.sort(keys)
        lower, upper = (np.searchsorted(ordered, keys, side) for side in ("left", "right"))
        better = lower - np.searchsorted(ordered, starts)
        chances = np.clip((per_gene - better) / (upper - lower), 0, 1)
        counts = np.rint(np.bincount(self.above, chances)).astype(np.int64)
        above = (np.cumsum(counts) - counts)[self.above]
        kept = (chances > 0) & (above < top)
        limit = _Limit(per_gene, own[kept], chances[kept])
        top = min(top, int(counts.sum()))
        return type(self)(top, self.pairs[kept], above[kept], counts[self.above[kept]], limit)

    def first(self, rng: np.random.Generator, p_values: Floats | None = None) -> Ints:
        """Return the places in ``pairs`` of the first ``top``.

        The ``p_values`` of the dataset's rows decide within a tie, and then lots do.
        """

        def in_order(places: Ints) -> Ints:
            evidence = [] if p_values is None else [p_values[self.pairs[places, 0]]]
            return places[np.lexsort((rng.permutation(len(places)), *evidence, self.above[places]))]

        order = in_order(np.arange(len(self.above)))
        if self.limit:
            by_gene = order[np.argsort(self.limit.genes[order], kind="stable")]
            genes = self.limit.genes[by_gene]
            within = np.arange(len(genes)) - np.searchsorted(genes, genes)
            # New lots, or a gene with many tied pairs would be more likely to come first.
            order = in_order(by_gene[within < self.limit.per_gene])
        return order[: self.top]

    def places(self, chosen: Ints) -> list[tuple[Pair, tuple[int, int]]]:
        """Return each chosen pair, with the numbers of pairs above it and tied with it."""
        rows = np.column_stack([self.pairs, self.above, self.tied])[chosen].tolist()
        return [((i, j), (above, tied)) for i, j, above, tied in rows]

    def expected_share(self, marked: Bools) -> float:
        """Return the share of marked cells in the first ``top``, averaged over all lots."""
        chances = np.clip((self.top - self.above) / self.tied, 0, 1)
        if self.limit:
            chances *= self.limit.chances
        return float(np.average(marked[tuple(self.pairs.T)], weights=chances))


def known_links(dataset: Dataset) -> dict[Pair, int]:
    """Return each link's earliest PMID, or 0, also under another row's or column's name.

    The papers' matrices keep a molecule's aliases in separate rows. Its link in one row is no
    discovery in the next, though every other database would confirm it.
    """
    own = ((pair, at) for at, pair in enumerate(map(tuple, dataset.links.tolist())))
    return earliest_papers(dataset, [*own, *placed_links(dataset, dataset)])
