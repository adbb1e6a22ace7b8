"""``matched_auc``: does a model know which circRNA goes with which disease?

Two test links (c, d) and (c', d') are matched if their circRNAs have the same numbers of
training and validation links, and (c', d) and (c, d') are both candidates. The metric is the
share of ordered matches with S(c, d) > S(c', d). Every match also counts in reverse, so a score
that cannot tell the two assignments apart gets exactly 0.5.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Undefined, Values
from cdabench.protocols.fold import Fold

BLOCK_CELLS = 1 << 20


@dataclass(frozen=True, eq=False)
class Matches:
    """Some test links (``links``) against all with the same degrees (``stratum``).

    Both hold positions in ``fold.test.links``. ``outcome[i, j]`` is 1 if link i outscores the
    circRNA of link j for its disease, -1 if it is outscored, and 0 for a tie or no match.
    """

    links: Ints
    stratum: Ints
    matched: Bools
    outcome: Ints


def matches(
    scores: Floats, fold: Fold, candidates: Bools, tolerance: Tolerance, chosen: Ints
) -> Iterator[Matches]:
    """Yield all matches among the ``chosen`` test links, in blocks of bounded size."""
    if not len(chosen):
        return
    circrnas, diseases = fold.test.links.T
    train = np.bincount(fold.train.links[:, 0], minlength=len(scores))
    validation = np.bincount(fold.validation.links[:, 0], minlength=len(scores))
    degrees = (train * (validation.max() + 1) + validation)[circrnas[chosen]]
    order = np.argsort(degrees, kind="stable")
    starts = np.unique(degrees[order], return_index=True)[1]
    low, high = tolerance.bounds(scores[circrnas, diseases])
    for stratum in np.split(chosen[order], starts[1:]):
        # Disease-major copies turn the gathers below into copies of whole rows.
        rivals = np.ascontiguousarray(scores[circrnas[stratum]].T)
        is_open = candidates[circrnas[stratum]]
        open_to_rival = np.ascontiguousarray(is_open.T)
        step = max(BLOCK_CELLS // len(stratum), 1)
        for start in range(0, len(stratum), step):
            links = stratum[start : start + step]
            matched = open_to_rival[diseases[links]]
            matched &= is_open[start : start + step].take(diseases[stratum], axis=1)
            rival = rivals[diseases[links]]
            outcome = (rival < low[links, None]).view(np.int8)
            outcome -= (rival > high[links, None]).view(np.int8)
            outcome *= matched
            yield Matches(links, stratum, matched, outcome)


def matched_auc(blocks: Iterator[Matches]) -> tuple[float | Undefined, int]:
    """Return the metric, and the number of test links that are in some match."""
    # Whole numbers are summed for each stratum size before dividing, which keeps 0.5 exact.
    totals: dict[int, Ints] = {}
    covered = 0
    for block in blocks:
        counts = np.array([block.outcome.sum(dtype=np.int64), np.count_nonzero(block.matched)])
        totals[len(block.stratum)] = totals.get(len(block.stratum), 0) + counts
        covered += int(np.count_nonzero(block.matched.any(axis=1)))
    if not covered:
        return Undefined("no two test links can be matched"), 0
    lead, weight = np.sum([counts / size for size, counts in totals.items()], axis=0)
    return float(0.5 + lead / weight / 2), covered


def matched_metrics(scores: Floats, fold: Fold, candidates: Bools, tolerance: Tolerance) -> Values:
    """Return ``matched_auc``, ``matched_auc_warm`` and ``matched_coverage``."""
    every, warm = np.arange(len(fold.test.links)), np.flatnonzero(fold.warm_ends() == 2)
    overall, covered = matched_auc(matches(scores, fold, candidates, tolerance, every))
    of_warm, warm_covered = matched_auc(matches(scores, fold, candidates, tolerance, warm))
    if not warm_covered:
        of_warm = Undefined("no two test links with both ends in training can be matched")
    return {
        "matched_auc": overall,
        "matched_auc_warm": of_warm,
        "matched_coverage": covered / len(every),
    }
