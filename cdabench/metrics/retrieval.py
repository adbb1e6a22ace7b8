"""Metrics of a test link's rank within its disease. Ties take their expected value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cdabench.arrays import Bools, Floats, Ints, Pairs
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Values
from cdabench.protocols.fold import Fold

CUTOFFS = (10, 50)


@dataclass(frozen=True, eq=False)
class Standing:
    """Where each test link of a fold stands in the list of its disease.

    Of the disease's unknown pairs (``rivals``), ``above`` score higher than the link and ``tied``
    the same. ``links_above`` and ``links_tied`` count its test links likewise, this one included.
    """

    diseases: Ints
    rivals: Ints
    above: Ints
    tied: Ints
    links_above: Ints
    links_tied: Ints

    @classmethod
    def of(cls, scores: Floats, candidates: Bools, test: Pairs, tolerance: Tolerance) -> Self:
        """Compare each test link with the ``candidates`` of its disease."""
        own = scores[test[:, 0], test[:, 1]].astype(np.float64)
        counts = np.zeros((4, len(test)), dtype=np.int64)
        order = np.argsort(test[:, 1], kind="stable")
        diseases, starts = np.unique(test[order, 1], return_index=True)
        for disease, links in zip(diseases, np.split(order, starts[1:]), strict=True):
            rivals = scores[:, disease][candidates[:, disease]].astype(np.float64, copy=False)
            counts[:2, links] = tolerance.standing(own[links], np.sort(rivals))
            counts[2:, links] = tolerance.standing(own[links], np.sort(own[links]))
        return cls(test[:, 1], candidates.sum(axis=0)[test[:, 1]], *counts)

    @classmethod
    def in_fold(cls, scores: Floats, fold: Fold) -> Self:
        """Do so for a fold's stored scores, with the tolerance that its metrics had."""
        candidates = fold.candidates()
        compared = np.concatenate([scores[candidates], scores[tuple(fold.test.links.T)]])
        return cls.of(scores, candidates, fold.test.links, Tolerance.suiting(np.sort(compared)))


def recall_at(cutoff: int, folds: Sequence[Standing]) -> float:
    """Return the share of test links in the top ``cutoff`` of their disease, as a mean of folds."""
    shares = [np.clip((cutoff - fold.above) / (fold.tied + 1), 0, 1).mean() for fold in folds]
    return float(np.mean(shares))


def auc_of_disease(disease: int, folds: Sequence[Standing]) -> float:
    """Return the share of a disease's unknown pairs that its test links outscore."""
    lost = []
    for fold in folds:
        shares = (fold.above + fold.tied / 2) / np.where(fold.rivals, fold.rivals, np.nan)
        lost.append(shares[fold.diseases == disease])
    return float(1 - np.concatenate(lost).mean())


def rank_metrics(scores: Floats, candidates: Bools, test: Pairs, tolerance: Tolerance) -> Values:
    """Return ``mrr``, ``recall_at_k`` and ``rank_auc``."""
    standing = Standing.of(scores, candidates, test, tolerance)
    first = standing.above
    places = standing.tied + 1
    harmonic = np.concatenate([[0.0], np.cumsum(1 / np.arange(1, len(scores) + 2))])
    values: Values = {"mrr": float(np.mean((harmonic[first + places] - harmonic[first]) / places))}
    values |= {f"recall_at_{cutoff}": recall_at(cutoff, [standing]) for cutoff in CUTOFFS}
    lengths = candidates.sum(axis=0) + np.bincount(test[:, 1], minlength=scores.shape[1])
    values["rank_auc"] = _rank_auc(
        first + standing.links_above, standing.tied + standing.links_tied, lengths
    )
    return values


def _rank_auc(first: Ints, places: Ints, lengths: Ints) -> float:
    """Lan et al.'s AUC: call the top k of every disease links, for k from 1, with no origin.

    Test link i is equally likely to be at any of ``places[i]`` places from ``first[i]`` on, and
    ``lengths`` holds the length of each disease's list.
    """
    size = int(lengths.max()) + 1
    steps = np.bincount(first, 1 / places, size) - np.bincount(first + places, 1 / places, size)
    true = np.cumsum(np.cumsum(steps))[:-1]
    called = np.cumsum(len(lengths) - np.cumsum(np.bincount(lengths, minlength=size)))[:-1]
    return float(np.trapezoid(true / len(first), (called - true) / (lengths.sum() - len(first))))
