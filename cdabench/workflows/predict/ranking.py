"""Choosing the unknown pairs that the user asks about, and ranking them with ties."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cdabench.arrays import Bools, Floats, Ints, Pairs, generator
from cdabench.dataset.dataset import Dataset
from cdabench.errors import InputError
from cdabench.metrics.ties import Tolerance
from cdabench.workflows.predict.confirmation import Pair, earliest_papers, placed_links


@dataclass(frozen=True, eq=False)
class Ranking:
    """The ``pairs`` that may be among the first ``top``, in row-major order.

    For each, how many candidates score higher, and how many tie with it, itself included.
    """

    top: int
    pairs: Pairs
    above: Ints
    tied: Ints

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

    def first(self, rng: np.random.Generator) -> Ints:
        """Return the places in ``pairs`` of the first ``top``. Lots decide within a tie."""
        return np.lexsort((rng.permutation(len(self.above)), self.above))[: self.top]

    def places(self, chosen: Ints) -> list[tuple[Pair, tuple[int, int]]]:
        """Return each chosen pair, with the numbers of pairs above it and tied with it."""
        rows = np.column_stack([self.pairs, self.above, self.tied])[chosen].tolist()
        return [((i, j), (above, tied)) for i, j, above, tied in rows]

    def expected_share(self, marked: Bools) -> float:
        """Return the share of marked cells in the first ``top``, averaged over all lots."""
        chances = np.clip((self.top - self.above) / self.tied, 0, 1)
        return float(np.average(marked[tuple(self.pairs.T)], weights=chances))


@dataclass(frozen=True, eq=False)
class Question:
    """The ``top`` of the pairs in ``pool`` are wanted, or only the one in ``row``."""

    pool: Bools
    top: int
    seed: int
    row: int | None = None

    def answer(self, scores: Floats) -> tuple[Ranking, Ints]:
        """Return the ranking, and the places in it that are listed."""
        if self.row is None:
            ranking = Ranking.of(scores, self.pool, self.top)
            return ranking, ranking.first(generator(self.seed, "lots"))
        ranking = Ranking.of(scores, self.pool, len(scores))
        return ranking, np.flatnonzero(ranking.pairs[:, 0] == self.row)


def listed_pairs(questions: Sequence[Question], scores: Floats) -> Pairs:
    """Return the pairs that are listed, question by question."""
    answers = (question.answer(scores) for question in questions)
    return np.concatenate([ranking.pairs[chosen] for ranking, chosen in answers])


def popularity(dataset: Dataset) -> Floats:
    """Score a pair by (links of its circRNA + 1) x (links of its disease + 1).

    The disease's count alone would leave all candidates of one disease tied.
    """
    ends = zip(dataset.links.T, dataset.shape, strict=True)
    rows, columns = (
        np.bincount(indices, minlength=size).astype(np.float32) + 1 for indices, size in ends
    )
    return np.outer(rows, columns)


_NAMED = 20


def known_links(dataset: Dataset) -> dict[Pair, int]:
    """Return each link's earliest PMID, or 0, also under another row's or column's name.

    The papers' matrices keep a molecule's aliases in separate rows. Its link in one row is no
    discovery in the next, though every other database would confirm it.
    """
    own = ((pair, at) for at, pair in enumerate(map(tuple, dataset.links.tolist())))
    return earliest_papers(dataset, [*own, *placed_links(dataset, dataset)])


def ask(
    dataset: Dataset,
    pmids: Mapping[Pair, int],
    listed: list[int],
    row: int | None,
    column: int | None,
    top: int,
    seed: int,
) -> tuple[Question, list[Pair]]:
    """Return what is to be ranked, and the known links that are left out of it.

    With both a ``row`` and a ``column``, that pair is ranked among the column's. No ``listed`` rows
    means all.
    """
    one_pair = row is not None and column is not None
    rows = [row] if row is not None and not one_pair else listed
    pool = np.zeros(dataset.shape, dtype=bool)
    pool[rows or slice(None), slice(None) if column is None else column] = True
    known = sorted(pair for pair in pmids if pool[pair])
    for pair in known:
        pool[pair] = False
    left = pool.any()
    refused = [pair for pair in known if pair == (row, column) or not left]
    if refused:
        links = []
        for i, j in refused[:_NAMED]:
            paper = f" (PMID {pmids[i, j]})" if pmids[i, j] else ""
            links.append(f"{dataset.circrnas[i]} to {dataset.diseases[j]}{paper}")
        more = f", and {len(refused) - _NAMED} more" if len(refused) > _NAMED else ""
        raise InputError(
            f"Nothing is left to rank: {dataset.name} already links {', '.join(links)}{more}. "
            "Only unknown pairs are ranked."
        )
    return Question(pool, top, seed, row if one_pair else None), known
