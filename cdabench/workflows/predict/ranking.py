"""Ranks with ties, by the rule that the metrics use."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.data.dataset import Dataset
from cdabench.metrics.ties import Tolerance


@dataclass(frozen=True, eq=False)
class Ranking:
    """For each candidate, how many score higher, and how many tie with it, itself included."""

    above: Ints
    tied: Ints

    @classmethod
    def of(cls, scores: Floats, candidates: Bools) -> Self:
        """Rank the marked cells, in row-major order."""
        # The whole matrix sets the tolerance, so that a tie does not depend on the question.
        tolerance = Tolerance.suiting(np.sort(scores, axis=None).astype(np.float64))
        values = scores[candidates].astype(np.float64)
        return cls(*tolerance.standing(values, np.sort(values)))

    def first(self, top: int, rng: np.random.Generator) -> Ints:
        """Return the best ``top`` candidates. Lots decide within a tie."""
        return np.lexsort((rng.permutation(len(self.above)), self.above))[:top]

    def expected_share(self, top: int, marked: Bools) -> float:
        """Return the share of marked candidates in the first ``top``, averaged over all lots."""
        chances = np.clip((top - self.above) / self.tied, 0, 1)
        return float(np.average(marked, weights=chances))


def popularity(dataset: Dataset) -> Floats:
    """Score a pair by (links of its circRNA + 1) x (links of its disease + 1).

    The disease's count alone would leave all candidates of one disease tied.
    """
    known = dataset.matrix()
    return np.outer(known.sum(axis=1) + 1.0, known.sum(axis=0) + 1.0)
