"""``matched_auc`` taken apart by test link, and put together again for any group of links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.metrics.matched import matches
from cdabench.metrics.resamples import clusterings, effective_count
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import RANKING_METRIC, RESAMPLES
from cdabench.protocols.fold import Fold
from cdabench.protocols.splits import Split
from cdabench.records.schema import Metric, Record, Resamples


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How each test link of a fold fares against its matched rivals.

    Attributes:
        counts: its wins, ties and losses.
        parts: its part of the metric's numerator and denominator, with the shape (2, links,
            1 + resamples). The first column is the sample itself.
        weight: what each of its matches weighs.
    """

    counts: Ints
    parts: Floats
    weight: Floats
    tolerance: Tolerance

    @classmethod
    def of(cls, scores: Floats, fold: Fold, split: Split) -> Self:
        """Compare the test links of one of the split's folds."""
        candidates = fold.candidates()
        unlabelled = np.append(scores[candidates], scores[tuple(fold.test.links.T)])
        tolerance = Tolerance.suiting(np.sort(unlabelled.astype(np.float64)))
        size = len(fold.test.links)
        draws = [np.ones((size, 1)), *(by.weights(fold) for by in clusterings(split))]
        drawn = np.hstack(draws, dtype=np.float32)
        counts = np.zeros((size, 3), dtype=np.int64)
        parts = np.zeros((2, *drawn.shape), dtype=np.float32)
        weight = np.zeros(size)
        for block in matches(scores, fold, candidates, tolerance):
            won = block.outcome > 0
            tied = block.matched & (block.outcome == 0)
            counts[block.links] = np.transpose([won, tied, block.outcome < 0], (1, 0, 2)).sum(2)
            weight[block.links] = 1 / len(block.stratum)
            points = np.array([won + tied / 2, block.matched], dtype=np.float32)
            own = drawn[block.links] / len(block.stratum)
            parts[:, block.links] = own * (points @ drawn[block.stratum])
        return cls(counts, parts, weight, tolerance)

    def total(self, chosen: Bools) -> Total:
        """Add up the chosen test links."""
        matched = chosen & self.counts.any(axis=1)
        ties = float(self.weight[matched] @ self.counts[matched, 1])
        return Total(self.parts[:, matched].sum(axis=1, dtype=np.float64), ties, matched)


@dataclass(frozen=True, eq=False)
class Total:
    """The sums of a group in one fold. ``matched`` marks its test links that have a match."""

    parts: Floats
    ties: float
    matched: Bools


def tied_share(totals: Sequence[Total]) -> float | None:
    """Return the weighted share of a group's comparisons that are ties."""
    whole = sum(total.parts[1, 0] for total in totals)
    return min(sum(total.ties for total in totals) / whole, 1.0) if whole else None


def matched_links(totals: Sequence[Total], split: Split) -> int:
    """Count a group's test links that have a match, in an average repeat."""
    return round(sum(int(total.matched.sum()) for total in totals) / split.options.repeats)


def as_record(totals: Sequence[Total], split: Split, like: Record) -> Record | None:
    """Return a record whose ``matched_auc`` is the group's, for ``estimate`` and ``paired``.

    A small group has few links in each fold, so the folds are pooled and not averaged.
    """
    part, whole = np.sum([total.parts for total in totals], axis=0)
    if not whole[0]:
        return None
    value = float(part[0] / whole[0])
    drawn = np.divide(part, whole, out=np.full(len(part), value), where=whole > 0)[1:]
    resamples = {}
    for by, values in zip(clusterings(split), drawn.reshape(-1, RESAMPLES), strict=True):
        pairs = zip(split.folds, totals, strict=True)
        labels = np.concatenate([by.clusters(fold)[total.matched] for fold, total in pairs])
        clusters = effective_count(labels)
        resamples[by.unit] = Resamples.pack(
            values.clip(0, 1), clusters, matched_links(totals, split)
        )
    folds = [x.parts[0, 0] / x.parts[1, 0] if x.parts[1, 0] else None for x in totals]
    changes = {
        "metrics": {RANKING_METRIC: Metric(mean=round(value, 6), sd=None, folds=folds)},
        "resamples": resamples,
    }
    return like.model_copy(update=changes)
