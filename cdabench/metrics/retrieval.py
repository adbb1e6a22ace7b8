"""Metrics of a test link's rank within its disease. Ties take their expected value."""

import numpy as np

from cdabench.arrays import Bools, Floats, Ints, Pairs
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Values

CUTOFFS = (10, 50)


def rank_metrics(scores: Floats, candidates: Bools, test: Pairs, tolerance: Tolerance) -> Values:
    """Return ``mrr``, ``recall_at_k`` and ``rank_auc``."""
    own = scores[test[:, 0], test[:, 1]].astype(np.float64)
    above, tied, tests_above, tests_tied = np.zeros((4, len(test)), dtype=np.int64)
    order = np.argsort(test[:, 1], kind="stable")
    diseases, starts = np.unique(test[order, 1], return_index=True)
    for disease, links in zip(diseases, np.split(order, starts[1:]), strict=True):
        rivals = np.sort(scores[:, disease][candidates[:, disease]]).astype(np.float64, copy=False)
        above[links], tied[links] = tolerance.standing(own[links], rivals)
        tests_above[links], tests_tied[links] = tolerance.standing(own[links], np.sort(own[links]))

    first, places = above, tied + 1
    harmonic = np.concatenate([[0.0], np.cumsum(1 / np.arange(1, len(scores) + 2))])
    values: Values = {"mrr": float(np.mean((harmonic[first + places] - harmonic[first]) / places))}
    for cutoff in CUTOFFS:
        values[f"recall_at_{cutoff}"] = float(np.clip((cutoff - first) / places, 0, 1).mean())
    lengths = candidates.sum(axis=0) + np.bincount(test[:, 1], minlength=scores.shape[1])
    values["rank_auc"] = _rank_auc(above + tests_above, tied + tests_tied, lengths)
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
