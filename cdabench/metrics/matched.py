"""``matched_auc``: does a model know which circRNA goes with which disease?

Two test links (c, d) and (c', d') are matched if their circRNAs are of one stratum (see
``Fold.strata``), and (c', d) and (c, d') are both candidates. The metric is the share of ordered
matches with S(c, d) > S(c', d). Every match also counts in reverse, so a score that cannot tell
the two assignments apart gets exactly 0.5.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cdabench.arrays import Bools, Floats, Ints
from cdabench.metrics.ties import Tolerance
from cdabench.metrics.values import Undefined, Values
from cdabench.protocols.fold import Fold

BLOCK_CELLS = 1 << 20
TOP = 0.1
_SUBSETS = {
    "matched_auc": "",
    "matched_auc_warm": " with both ends in training",
    "matched_auc_cold": " with an end absent from training",
}


@dataclass(frozen=True, eq=False)
class Matches:
    """Some test links (``links``) against all of their ``stratum``.

    Both hold positions in ``fold.test.links``. ``outcome[i, j]`` is 1 if link i outscores the
    circRNA of link j for its disease, -1 if it is outscored, and 0 for a tie or no match.
    """

    links: Ints
    stratum: Ints
    matched: Bools
    outcome: Ints

    def in_top(self) -> Floats:
        """Each link's chance of standing in the top tenth among its rivals, with ties shuffled."""
        rivals = np.count_nonzero(self.matched, axis=1)
        above, below = (self.outcome < 0).sum(axis=1), (self.outcome > 0).sum(axis=1)
        shares: Floats = ((TOP * (rivals + 1) - above) / (rivals + 1 - above - below)).clip(0, 1)
        return np.where(rivals > 0, shares, np.nan)


class Tally(NamedTuple):
    """What some matches add up to. ``covered`` counts the test links that are in one."""

    auc: float | Undefined
    top_tenth: float | Undefined
    covered: int


def matches(
    scores: Floats, fold: Fold, candidates: Bools, tolerance: Tolerance, chosen: Ints
) -> Iterator[Matches]:
    """Yield all matches among the ``chosen`` test links, in blocks of bounded size."""
    if not len(chosen):
        return
    circrnas, diseases = fold.test.links.T
    strata = fold.strata()[circrnas[chosen]]
    order = np.argsort(strata, kind="stable")
    starts = np.unique(strata[order], return_index=True)[1]
    low, high = tolerance.bounds(scores[circrnas, diseases])
    for stratum in np.split(chosen[order], starts[1:]):
        if len(stratum) == 1:
            continue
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


def tally(blocks: Iterable[Matches], kind: str = "") -> Tally:
    """Add up matches. ``kind`` says which test links they are among."""
    # Whole numbers are summed for each stratum size before dividing, which keeps 0.5 exact.
    totals: dict[int, Ints] = {}
    tops: list[Floats] = [np.empty(0)]
    for block in blocks:
        counts = np.array([block.outcome.sum(dtype=np.int64), np.count_nonzero(block.matched)])
        totals[len(block.stratum)] = totals.get(len(block.stratum), 0) + counts
        tops.append(block.in_top())
    top = np.concatenate(tops)
    top = top[~np.isnan(top)]
    if not len(top):
        none = Undefined(f"no two test links{kind} can be matched")
        return Tally(none, none, 0)
    lead, weight = np.sum([counts / size for size, counts in totals.items()], axis=0)
    return Tally(float(0.5 + lead / weight / 2), float(top.mean()), len(top))


def subsets(fold: Fold) -> dict[str, Ints]:
    """Return the test links of each form of ``matched_auc``. Warm ones have both ends fitted."""
    is_warm = fold.warm_ends() == 2
    return {
        "matched_auc": np.arange(len(is_warm)),
        "matched_auc_warm": np.flatnonzero(is_warm),
        "matched_auc_cold": np.flatnonzero(~is_warm),
    }


def matched_metrics(scores: Floats, fold: Fold, candidates: Bools, tolerance: Tolerance) -> Values:
    """Return the metrics whose names start with ``matched``."""
    found = {
        name: tally(matches(scores, fold, candidates, tolerance, chosen), _SUBSETS[name])
        for name, chosen in subsets(fold).items()
    }
    return {name: each.auc for name, each in found.items()} | {
        "matched_top_tenth": found["matched_auc"].top_tenth,
        "matched_coverage": found["matched_auc"].covered / len(fold.test.links),
    }
